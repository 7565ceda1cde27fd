//! A whole program, and the run of a pipeline on it.

use crate::phases::Phase;
use crate::{Failure, Outcome, Phases};
use rewright_attrs::Source;
use rewright_ir::{Diagnostic, Ir, OpId, Place, Res, Severity};
use rewright_read::ReadOptions;
use rewright_verify::verify;
use rewright_vm::Machine;
use std::sync::Arc;

/// Whoever has the passes: Python, or the program that runs them from a pack.
pub trait Runner {
    /// Whether a job may have to start again in Python.
    const MAY_NEED_HOST: bool;

    fn new_ir(&mut self, source: Arc<Source>) -> Arc<Ir>;

    fn in_core<T: Send>(&mut self, ir: &Arc<Ir>, work: impl FnOnce(&mut Machine) -> Res<T> + Send) -> Outcome<T>;

    /// Runs the pass at this position in the pipeline.
    fn run_pass(&mut self, module: &Module, position: usize) -> Outcome<()>;

    /// Ends the run on one module, with whatever is to be said after the passes' remarks.
    fn finish(&mut self, module: &Module) -> Outcome<Vec<Diagnostic>>;
}

pub struct Module {
    pub ir: Arc<Ir>,
    pub top: OpId,
}

impl Module {
    /// Reads and verifies.
    pub fn read(runner: &mut impl Runner, source: Arc<Source>, options: ReadOptions) -> Outcome<Module> {
        if let Some(cause) = rewright_read::not_text(&source.text) {
            let place = Place { file: source.name.clone(), line: 0, column: 0, excerpt: None };
            return Err(Diagnostic { place: Some(place), ..Diagnostic::error(cause) }.into());
        }
        let ir = runner.new_ir(source);
        let top = runner.in_core(&ir, |machine| {
            let top = match machine.ir.source.is_bytecode() {
                true => rewright_bytecode::read(machine, options.allow_unregistered)?,
                false => rewright_read::read(machine, options)?,
            };
            verify(machine, top).map(|()| top)
        })?;
        Ok(Module { ir, top })
    }

    /// Runs the passes and verifies the result. Returns the remarks.
    pub fn optimize(&self, runner: &mut impl Runner, phases: &mut Phases) -> Outcome<Vec<Diagnostic>> {
        for position in 0..phases.pass_count() {
            phases.enter(Phase::Pass(position));
            runner.run_pass(self, position)?;
        }
        if phases.pass_count() > 0 {
            phases.enter(Phase::Verifying);
            let top = self.top;
            runner.in_core(&self.ir, |machine| verify(machine, top)).map_err(|mut failure| {
                if let Failure::Error(error) = &mut failure {
                    let note = "a pass left invalid IR; --verify-each-rewrite finds the rule";
                    error.notes.push(Diagnostic::new(Severity::Note, note));
                }
                failure
            })?;
        }
        let last = runner.finish(self)?;
        Ok([self.take_remarks(), last].concat())
    }

    /// The remarks made since the last call, in the order of the file.
    pub fn take_remarks(&self) -> Vec<Diagnostic> {
        let mut remarks = std::mem::take(&mut *self.ir.remarks.lock());
        remarks.sort();
        remarks.dedup();
        let placed =
            |(offset, text): &(u32, String)| Diagnostic::at(&self.ir.source, Some(*offset), Severity::Remark, text);
        remarks.iter().map(placed).collect()
    }
}
