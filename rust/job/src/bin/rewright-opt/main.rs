//! `rewright-opt`. It runs from a pack what it can, and hands the rest to the `rewright` command beside it.

mod packing;
mod python;
mod runner;

use python::Python;
use rewright_attrs::Source;
use rewright_job::{Failure, Outcome, Settings, display_name, read_source, report};
use runner::Native;
use std::process::ExitCode;
use std::sync::Arc;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// As a shell reports death by SIGPIPE.
const PIPE_CLOSED: u8 = 141;

fn main() -> ExitCode {
    rewright_ir::set_caches_from_environment();
    let (python, mut input) = (Python::beside_this_program(), None);
    let failure = match run(&python, &mut input) {
        Ok(succeeded) => return leave(u8::from(!succeeded)),
        Err(Failure::NeedsHost) => match python.take_over(input.as_deref()) {
            Ok(status) => return status,
            Err(failure) => failure,
        },
        Err(failure) => failure,
    };
    match failure {
        Failure::Error(error) => report(&error),
        Failure::PipeClosed => return PIPE_CLOSED.into(),
        Failure::Host(_) | Failure::NeedsHost => unreachable!("there is no host here"),
    }
    ExitCode::FAILURE
}

/// Skips the allocator's own tidying, which takes a tenth of a small run. The job has flushed all that it wrote.
fn leave(status: u8) -> ExitCode {
    #[cfg(unix)]
    if std::io::Write::flush(&mut std::io::stdout()).is_ok() {
        // SAFETY: it only ends the process.
        unsafe { libc::_exit(status.into()) }
    }
    status.into()
}

/// `input` is set to what was read from a pipe, which Python could not read again.
fn run(python: &Python, input: &mut Option<Arc<Source>>) -> Outcome<bool> {
    let settings = Settings::read(std::env::args_os().skip(1))?;
    if settings.needs_python() {
        return Err(Failure::NeedsHost);
    } else if settings.has("version") {
        println_or_fail(concat!("rewright ", env!("CARGO_PKG_VERSION")))?;
        return Ok(true);
    }
    let pack = Box::leak(Box::new(packing::pack(python).ok_or(Failure::NeedsHost)?));
    rewright_job::install(pack);
    let steps = settings.steps()?;
    let names: Vec<String> = steps.iter().map(|step| step.name.clone()).collect();
    rewright_job::run(&settings, &names, &mut Native::new(&steps)?, || {
        let source = read_source(&settings.input, &display_name(&settings.input))?;
        let can_be_read_again =
            settings.input != *"-" && !settings.input.starts_with("/dev") && settings.input.is_file();
        *input = (!can_be_read_again).then(|| source.clone());
        Ok(source)
    })
}

fn println_or_fail(line: &str) -> Outcome<()> {
    use std::io::Write;
    writeln!(std::io::stdout(), "{line}").map_err(|error| Failure::of_io("write standard output", error))
}
