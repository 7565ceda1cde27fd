//! Standard error: diagnostics in colour, and a progress line, where it is a terminal.

use crate::signals::{CLEAR_LINE, PROGRESS_IS_DRAWN, tidy_on_signals};
use parking_lot::Mutex;
use rewright_ir::{Diagnostic, printable};
use std::io::{IsTerminal, Write, stderr};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

const QUIET: Duration = Duration::from_secs(1);
const REDRAW: Duration = Duration::from_millis(200);

fn is_set(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|value| !value.is_empty())
}

fn is_terminal() -> bool {
    stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

/// `NO_COLOR` turns colour off, and `FORCE_COLOR` on.
fn has_colour() -> bool {
    !is_set("NO_COLOR") && (is_set("FORCE_COLOR") || is_terminal())
}

fn show(text: &str, is_progress: bool) {
    let mut stream = stderr().lock();
    let clear = if PROGRESS_IS_DRAWN.swap(is_progress, SeqCst) { CLEAR_LINE } else { "" };
    // There is nowhere to report a failure.
    let _ = stream.write_all([clear, text].concat().as_bytes());
}

pub fn report(diagnostic: &Diagnostic) {
    show(&(diagnostic.render(has_colour()) + "\n"), false);
}

/// Shows lines that are no diagnostic, such as a table or a diff.
pub fn report_text(text: &str) {
    let in_colour = has_colour();
    let line = |line: &str| match line.get(..2) {
        Some("+ ") if in_colour => format!("\x1b[32m{line}\x1b[0m\n"),
        Some("- ") if in_colour => format!("\x1b[31m{line}\x1b[0m\n"),
        _ => format!("{line}\n"),
    };
    show(&printable(text).split('\n').map(line).collect::<String>(), false);
}

/// Shows a label and the time on a terminal, from the first second of the work until it is dropped.
pub struct Progress(Arc<Mutex<Option<String>>>);

impl Progress {
    pub fn start(label: &str) -> Progress {
        let progress = Progress(Arc::new(Mutex::new(Some(label.into()))));
        if is_terminal() {
            tidy_on_signals();
            let (label, started) = (progress.0.clone(), Instant::now());
            let _ = std::thread::Builder::new().spawn(move || {
                std::thread::sleep(QUIET);
                while label.lock().as_ref().map(|label| draw(label, started)).is_some() {
                    std::thread::sleep(REDRAW);
                }
            });
        }
        progress
    }

    pub fn set_label(&self, label: String) {
        *self.0.lock() = Some(label);
    }
}

fn draw(label: &str, started: Instant) {
    let width = terminal_size::terminal_size_of(stderr()).map_or(80, |(width, _)| usize::from(width.0));
    let line = format!("{:.1} s  {}", started.elapsed().as_secs_f64(), printable(label).replace('\n', " "));
    show(&line.chars().take(width - 1).collect::<String>(), true);
}

impl Drop for Progress {
    fn drop(&mut self) {
        *self.0.lock() = None;
        show("", false);
    }
}
