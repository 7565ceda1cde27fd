//! The commands' flags, pipelines and jobs, with Python running the passes.

use crate::convert::to_python;
use crate::errors::{OrRaise, Said};
use crate::handles::{Handle, Item};
use crate::registry::named;
use crate::session::{Busy, NO_MODULE, Session, collect_garbage, new_module};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rewright_attrs::Source;
use rewright_ir::{Diagnostic, Ir, OpId, Res};
use rewright_job::flags::{FLAGS, Takes};
use rewright_job::pipeline::{self, Step};
use rewright_job::{Failure, Module, Outcome, Phases, Runner, Value, display_name, read_source};
use rewright_vm::Machine;
use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

pub struct PythonRunner<'py> {
    py: Python<'py>,
    /// It has the methods `run_pass(module, position)` and `finish(module)`.
    passes: Option<Bound<'py, PyAny>>,
    /// Turns an `Error` into a diagnostic. Without it, every exception goes back to Python as it is.
    describe: Option<Bound<'py, PyAny>>,
}

impl<'py> PythonRunner<'py> {
    pub fn without_passes(py: Python<'py>) -> PythonRunner<'py> {
        PythonRunner { py, passes: None, describe: None }
    }

    fn failure(&self, exception: PyErr) -> Failure {
        let is_error = named(self.py, "Error").is_ok_and(|class| exception.is_instance(self.py, &class));
        let described = self
            .describe
            .as_ref()
            .filter(|_| is_error)
            .map(|describe| describe.call1((exception.clone_ref(self.py).into_value(self.py),))?.extract());
        match described {
            Some(Ok(Said(diagnostic))) => diagnostic.into(),
            Some(Err(other)) => Failure::Host(Box::new(other)),
            None => Failure::Host(Box::new(exception)),
        }
    }

    fn with_passes<T: Default>(
        &self,
        module: &Module,
        work: impl FnOnce(&Bound<'py, PyAny>, Bound<'py, PyAny>) -> PyResult<T>,
    ) -> Outcome<T> {
        let Some(passes) = &self.passes else { return Ok(T::default()) };
        Handle::make(self.py, &module.ir, Item::Op(module.top))
            .and_then(|top| work(passes, top))
            .map_err(|error| self.failure(error))
    }
}

impl Runner for PythonRunner<'_> {
    const MAY_NEED_HOST: bool = false;

    fn new_ir(&mut self, source: Arc<Source>) -> Arc<Ir> {
        collect_garbage(self.py);
        new_module(source)
    }

    fn in_core<T: Send>(&mut self, ir: &Arc<Ir>, work: impl FnOnce(&mut Machine) -> Res<T> + Send) -> Outcome<T> {
        let session = Session::on(self.py, ir).map_err(|error| self.failure(error))?;
        match session.try_detached(work) {
            Ok(result) => Ok(result),
            Err(rewright_ir::Fault(Some(error))) if matches!(error.cause, rewright_ir::Cause::Input) => {
                Err(error.diagnostic(&ir.source).into())
            }
            Err(fault) => Err(self.failure(crate::errors::to_exception(self.py, fault, ir))),
        }
    }

    fn run_pass(&mut self, module: &Module, position: usize) -> Outcome<()> {
        self.with_passes(module, |passes, top| passes.call_method1("run_pass", (top, position)).map(drop))
    }

    fn finish(&mut self, module: &Module) -> Outcome<Vec<Diagnostic>> {
        let said: Vec<Said> =
            self.with_passes(module, |passes, top| passes.call_method1("finish", (top,))?.extract())?;
        Ok(said.into_iter().map(|said| said.0).collect())
    }
}

/// A pass's name, its options, and the ops that it is nested under.
type PythonStep<'py> = (String, Bound<'py, PyDict>, Vec<String>);

fn to_steps(py: Python<'_>, read: impl FnOnce() -> Outcome<Vec<Step>>) -> PyResult<Vec<PythonStep<'_>>> {
    let _busy = Busy::new(py);
    let convert = |step: Step| {
        let options = PyDict::new(py);
        step.options.iter().try_for_each(|(name, value)| options.set_item(name, to_python(py, value, &NO_MODULE)?))?;
        Ok((step.name, options, step.nesting))
    };
    read().or_raise(py)?.into_iter().map(convert).collect()
}

#[pyfunction]
pub fn read_pipeline<'py>(py: Python<'py>, text: &str) -> PyResult<Vec<PythonStep<'py>>> {
    to_steps(py, || pipeline::read(text))
}

fn op_of(handle: &Handle) -> PyResult<(&Arc<Ir>, OpId)> {
    let (ir, item) = handle.parts()?;
    Python::attach(|py| Session::on(py, ir)?.run(|machine| machine.live_op(&item.into()))).map(|op| (ir, op))
}

/// The ops that a nested pass runs on.
#[pyfunction]
pub fn nested_ops<'py>(py: Python<'py>, module: &Handle, nesting: Vec<String>) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let (ir, top) = op_of(module)?;
    pipeline::roots(ir, top, &nesting).into_iter().map(|op| Handle::make(py, ir, Item::Op(op))).collect()
}

/// Runs the passes and verifies the result. Returns the remarks.
#[pyfunction]
pub fn optimize(module: &Handle, names: Vec<String>, passes: Bound<'_, PyAny>) -> PyResult<Vec<Said>> {
    let ((ir, top), py) = (op_of(module)?, passes.py());
    let mut runner = PythonRunner { py, passes: Some(passes), describe: None };
    let remarks = Module { ir: ir.clone(), top }.optimize(&mut runner, &mut Phases::new(&names)).or_raise(py)?;
    Ok(remarks.into_iter().map(Said).collect())
}

/// A flag's name, what it takes, how the help calls that, its help, and its name in `rewright optimize`.
type PythonFlag = (&'static str, &'static str, Option<&'static str>, &'static str, Option<&'static str>);

#[pyfunction]
pub fn flags() -> Vec<PythonFlag> {
    let kind = |takes| match takes {
        Takes::Switch | Takes::SwitchOr(_) | Takes::Marker => "switch",
        Takes::Count | Takes::Limit => "count",
        Takes::Text(_) | Takes::OneOf(_) | Takes::Passes => "text",
        Takes::Each(_) | Takes::Names(_) => "list",
    };
    FLAGS.iter().map(|flag| (flag.name, kind(flag.takes), flag.value_name(), flag.help, flag.shared_as)).collect()
}

/// Each type that a pass's option can have, with what it takes in words.
#[pyfunction]
pub fn option_types() -> Vec<(&'static str, &'static str)> {
    pipeline::OPTION_TYPES.into()
}

/// A command line of `rewright-opt`.
#[pyclass(frozen, module = "rewright._core")]
pub struct Settings(rewright_job::Settings);

#[pymethods]
impl Settings {
    #[new]
    fn new(py: Python<'_>, arguments: Vec<OsString>) -> PyResult<Settings> {
        rewright_job::Settings::read(arguments).map(Settings).or_raise(py)
    }

    /// A flag's value, or None if it is not set.
    fn get<'py>(&self, py: Python<'py>, flag: &str) -> PyResult<Option<Bound<'py, PyAny>>> {
        let convert = |value: &Value| match value {
            Value::On => true.into_bound_py_any(py),
            Value::Count(count) => count.into_bound_py_any(py),
            Value::Text(text) => text.into_bound_py_any(py),
            Value::List(items) => items.into_bound_py_any(py),
        };
        self.0.values.get(flag).map(convert).transpose()
    }

    fn steps<'py>(&self, py: Python<'py>) -> PyResult<Vec<PythonStep<'py>>> {
        to_steps(py, || self.0.steps())
    }

    /// Reads, optimizes and writes. Returns whether all went well.
    fn run(
        &self,
        names: Vec<String>,
        passes: Bound<'_, PyAny>,
        describe: Bound<'_, PyAny>,
        input_is_stdin: bool,
    ) -> PyResult<bool> {
        let (py, input) = (passes.py(), &self.0.input);
        let mut runner = PythonRunner { py, passes: Some(passes), describe: Some(describe) };
        let read =
            || py.detach(|| read_source(if input_is_stdin { Path::new("-") } else { input }, &display_name(input)));
        rewright_job::run(&self.0, &names, &mut runner, read).or_raise(py)
    }
}
