//! Reads, optimizes and writes: the one code path behind `rewright optimize` and `rewright-opt`.

mod expectations;
mod failure;
pub mod flags;
mod input;
mod module;
mod output;
mod phases;
pub mod pipeline;
mod roundtrip;
mod settings;
mod signals;
mod suggestion;
mod terminal;

pub use failure::{Failure, Outcome, fail};
pub use input::{display_name, read_source};
pub use module::{Module, Runner};
pub use output::Output;
pub use phases::Phases;
pub use rewright_read::ReadOptions;
pub use settings::{Settings, Value};
pub use suggestion::suggestion;
pub use terminal::{Progress, report, report_text};

use phases::Phase;
use rewright_attrs::Source;
use rewright_ir::{Cause, Diagnostic, Severity};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// Starts the core, with the primitives of all its rooms.
pub fn install(host: &'static dyn rewright_vm::Host) {
    let rooms = [
        &rewright_read::PRIMITIVES[..],
        &rewright_write::PRIMITIVES,
        rewright_rewrite::PRIMITIVES,
        rewright_solve::PRIMITIVES,
    ];
    rewright_vm::Context::install(host, &rooms);
}

struct Job<'j, R> {
    settings: &'j Settings,
    runner: &'j mut R,
    phases: Phases<'j>,
}

/// What one part of a split file gave: its text, and what is to be said of it.
struct Part(Vec<u8>, Vec<Diagnostic>);

/// Returns whether all went well. `read` gives the input. Nothing is written before the last chance of `NeedsHost`,
/// unless a hook that prints an op is at fault.
pub fn run(
    settings: &Settings,
    passes: &[String],
    runner: &mut impl Runner,
    read: impl FnOnce() -> Outcome<Arc<Source>>,
) -> Outcome<bool> {
    let threads = if settings.has("mlir-disable-threading") { 1 } else { settings.count("threads").unwrap_or(0) };
    rewright_vm::set_threads(usize::try_from(threads).unwrap_or(0));
    let mut job = Job { settings, runner, phases: Phases::new(passes) };
    let succeeded = match settings.has("split-input-file") || settings.has("verify-diagnostics") {
        true if settings.emits_bytecode() => {
            return fail(
                "bytecode holds one module, so it cannot be written with --split-input-file or --verify-diagnostics",
            );
        }
        true => job.in_parts(read()?)?,
        false => job.whole(read).map(|()| true)?,
    };
    if settings.has("mlir-timing") {
        report_text(&job.phases.report());
    }
    Ok(succeeded)
}

impl<R: Runner> Job<'_, R> {
    fn read(&mut self, source: Arc<Source>) -> Outcome<Module> {
        let module = Module::read(self.runner, source, self.settings.read_options())?;
        if let Some(spelling) = self.settings.text("spelling").filter(|&spelling| spelling != "input") {
            module.ir.has_later_spelling.store(spelling == "later", Relaxed);
        }
        self.stands_alone(&module, "the input has")?;
        if self.settings.has("verify-roundtrip") {
            roundtrip::verify(self.runner, &module, self.settings.has("allow-unregistered-dialect"))?;
        }
        Ok(module)
    }

    /// Whether the module only stands around the real top op. `subject` says who is to blame if there is not just one.
    fn stands_alone(&self, module: &Module, subject: &str) -> Outcome<bool> {
        let ir = &module.ir;
        if !self.settings.has("no-implicit-module") || !ir.has_implicit_module.load(Relaxed) {
            return Ok(false);
        }
        let blocks = ir.regions(module.top).flat_map(|region| ir.blocks_in(region));
        match blocks.flat_map(|block| ir.ops_in(block)).count() {
            1 => Ok(true),
            count => {
                let message = format!("--no-implicit-module needs a single top-level op, but {subject} {count}");
                Err(Diagnostic::at(&ir.source, Some(0), Severity::Error, &message).into())
            }
        }
    }

    fn whole(&mut self, read: impl FnOnce() -> Outcome<Arc<Source>>) -> Outcome<()> {
        // A debugger needs the terminal for itself.
        let label = format!("reading {}", display_name(&self.settings.input));
        self.phases.progress = (!self.settings.has("eager")).then(|| Progress::start(&label));
        let module = self.read(read()?)?;
        module.optimize(self.runner, &mut self.phases)?.iter().for_each(report);
        self.phases.progress = None;
        if self.settings.emits_bytecode() {
            return self.write_bytecode(module);
        }
        let mut output = Output::open(self.settings.output(), &self.settings.input)?;
        let sink = rewright_write::Output::Stream(Box::new(output.sink.clone()));
        match self.write(&module, sink) {
            Ok(written) => written.map_err(|error| output.failure(error))?,
            Err(Failure::NeedsHost) => return fail("an op cannot be printed; `rewright optimize` shows why"),
            Err(other) => return Err(other),
        };
        output.put(self.ending())?;
        // The process is about to end, which frees the module sooner than anything else could.
        std::mem::forget(module);
        output.finish()
    }

    fn write_bytecode(&mut self, module: Module) -> Outcome<()> {
        if self.stands_alone(&module, "the passes left")? {
            return fail("bytecode always holds a module, so it cannot be written with --no-implicit-module");
        }
        self.phases.enter(Phase::Writing);
        let top = module.top;
        let encoded = self.runner.in_core(&module.ir, |machine| rewright_bytecode::write(machine, top))?;
        let mut output = Output::open(self.settings.output(), &self.settings.input)?;
        if output.is_terminal() {
            return fail("bytecode is not written to a terminal; name a file with -o, or use a pipe");
        }
        encoded.write_to(&mut output.sink).map_err(|error| output.failure(error))?;
        std::mem::forget(module);
        output.finish()
    }

    fn in_parts(&mut self, whole: Arc<Source>) -> Outcome<bool> {
        let marker = self.settings.text("split-input-file").map(|marker| marker.as_encoded_bytes());
        let between = self.settings.text("output-split-marker").unwrap_or(flags::SPLIT_MARKER.as_ref());
        let sources: Box<dyn Iterator<Item = Arc<Source>>> = match marker.filter(|_| !whole.is_bytecode()) {
            Some(marker) => Box::new(input::split(&whole, marker)),
            None => Box::new([whole.clone()].into_iter()),
        };
        let mut output = Output::open(self.settings.output(), &self.settings.input)?;
        let (mut succeeded, mut held) = (true, Vec::new());
        for (position, source) in sources.enumerate() {
            if position > 0 {
                held.push(Part([between.as_encoded_bytes(), b"\n"].concat(), Vec::new()));
            }
            let (part, is_fine) = self.part(source)?;
            succeeded &= is_fine;
            held.push(part);
            if !R::MAY_NEED_HOST {
                held.drain(..).try_for_each(|part| part.show(&mut output))?;
            }
        }
        held.into_iter().try_for_each(|part| part.show(&mut output))?;
        if succeeded { output.finish() } else { output.flush() }.map(|()| succeeded)
    }

    fn part(&mut self, source: Arc<Source>) -> Outcome<(Part, bool)> {
        self.phases.enter(Phase::Reading);
        let (mut part, mut read) = (Part(Vec::new(), Vec::new()), None);
        let outcome =
            self.read(source.clone()).and_then(|module| read.insert(module).optimize(self.runner, &mut self.phases));
        let mut is_fine = outcome.is_ok();
        part.1 = match outcome {
            Ok(remarks) => remarks,
            Err(Failure::Error(error)) => read.iter().flat_map(Module::take_remarks).chain([*error]).collect(),
            Err(other) => return Err(other),
        };
        if let Some(module) = read.filter(|_| is_fine)
            && let Ok(rewright_write::Output::Memory(text)) =
                self.write(&module, rewright_write::Output::Memory(Vec::new()))?
        {
            part.0 = text;
            part.0.extend(self.ending());
        }
        if self.settings.has("verify-diagnostics") {
            let allows_others = self.settings.text("verify-diagnostics").is_some_and(|mode| mode == "only-expected");
            part.1 = expectations::unmet(&source, &part.1, allows_others);
            is_fine = part.1.is_empty();
        }
        Ok((part, is_fine))
    }

    fn write(
        &mut self,
        module: &Module,
        to: rewright_write::Output,
    ) -> Outcome<std::io::Result<rewright_write::Output>> {
        self.phases.enter(Phase::Writing);
        let (top, mut options) = (module.top, self.settings.print_options());
        options.only_body = self.stands_alone(module, "the passes left")?;
        self.runner.in_core(&module.ir, |machine| match rewright_write::write(machine, top, options, to) {
            Err(rewright_ir::Fault(Some(mut error))) => match std::mem::replace(&mut error.cause, Cause::Input) {
                Cause::Io(failure) => Ok(Err(failure)),
                cause => Err(rewright_ir::Fault(Some(Box::new(rewright_ir::Error { cause, ..*error })))),
            },
            other => other.map(Ok),
        })
    }

    /// As `mlir-opt` ends its text.
    fn ending(&self) -> &'static [u8] {
        if self.settings.has("mlir-print-local-scope") { b"" } else { b"\n" }
    }
}

impl Part {
    fn show(self, output: &mut Output) -> Outcome<()> {
        output.put(&self.0)?;
        if !self.1.is_empty() {
            output.flush()?;
        }
        self.1.iter().for_each(report);
        Ok(())
    }
}
