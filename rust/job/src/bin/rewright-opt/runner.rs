//! Runs staged passes.

use rewright_attrs::{Attr, Source};
use rewright_ir::{Cause, Diagnostic, Fault, Ir, Res};
use rewright_job::pipeline::{Step, roots};
use rewright_job::{Failure, Module, Outcome, Runner};
use rewright_vm::{Frozen, Function, Machine, Val};
use std::sync::Arc;

struct Pass {
    function: &'static Function,
    scope_class: u32,
    keywords: Vec<Attr>,
    options: Vec<Frozen>,
    nesting: Vec<String>,
}

pub struct Native(Vec<Pass>);

impl Native {
    pub fn new(steps: &[Step]) -> Outcome<Native> {
        let pass = |step: &Step| {
            let [function, scope] = step.staged.optional(Val::parts)?.ok_or(Failure::NeedsHost)?;
            let (keywords, options) =
                step.options.iter().map(|(name, value)| (Attr::string(name), value.freeze())).unzip();
            let (function, scope_class) = (function.function()?, scope.as_class()?.id);
            Ok(Pass { function, scope_class, keywords, options, nesting: step.nesting.clone() })
        };
        steps.iter().map(pass).collect::<Outcome<_>>().map(Native)
    }
}

/// Python reports a mistake in a definition with its source, and may run what could not be staged.
fn failure(fault: Fault, ir: &Ir) -> Failure {
    match fault.0 {
        Some(error) if matches!(error.cause, Cause::Input) => error.diagnostic(&ir.source).into(),
        _ => Failure::NeedsHost,
    }
}

fn in_core<T>(ir: &Arc<Ir>, work: impl FnOnce(&mut Machine) -> Res<T>) -> Outcome<T> {
    Machine::lend(ir, |machine| work(machine)).map_err(|fault| failure(fault, ir))
}

impl Runner for Native {
    const MAY_NEED_HOST: bool = true;

    fn new_ir(&mut self, source: Arc<Source>) -> Arc<Ir> {
        Ir::new(source)
    }

    fn in_core<T: Send>(&mut self, ir: &Arc<Ir>, work: impl FnOnce(&mut Machine) -> Res<T> + Send) -> Outcome<T> {
        in_core(ir, work)
    }

    fn run_pass(&mut self, module: &Module, position: usize) -> Outcome<()> {
        let pass = &self.0[position];
        let scope = Val::collected(pass.scope_class, [Val::tuple(roots(&module.ir, module.top, &pass.nesting))]);
        let arguments = [scope].into_iter().chain(pass.options.iter().map(Frozen::thaw)).collect();
        in_core(&module.ir, |machine| {
            machine.editor.confine_analyses(pass.nesting.len() as u32);
            machine.invoke(pass.function, arguments, &pass.keywords).map(drop)
        })
    }

    fn finish(&mut self, _: &Module) -> Outcome<Vec<Diagnostic>> {
        Ok(Vec::new())
    }
}
