//! The core's way back into Python.

use crate::convert::{to_python, to_val};
use crate::errors::{OrRaise, to_fault};
use crate::registry::{bind, class_of, named, python_function};
use crate::session::{BUILDING, Busy, NO_MODULE, watch_forks};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyDict, PyFloat, PyFrozenSet, PyInt, PyList, PySet, PyString, PyTuple, PyType};
use rewright_ir::{Ir, Res};
use rewright_pack::Catalog;
use rewright_vm::{Function, Host, Machine, Question, Val, outside};
use std::sync::Arc;

struct PythonHost;

pub fn install(py: Python<'_>) -> PyResult<()> {
    rewright_ir::set_caches_from_environment();
    rewright_job::install(&PythonHost);
    let function = py.import("types")?.getattr("FunctionType")?.cast_into()?;
    for class in [
        py.None().bind(py).get_type(),
        py.get_type::<PyInt>(),
        py.get_type::<PyBool>(),
        py.get_type::<PyFloat>(),
        py.get_type::<PyString>(),
        py.get_type::<PyTuple>(),
        py.get_type::<PyList>(),
        py.get_type::<PyDict>(),
        py.get_type::<PySet>(),
        py.get_type::<PyFrozenSet>(),
        py.get_type::<PyType>(),
        function,
    ] {
        bind(class.into_any())?;
    }
    watch_forks(py)?;
    Ok(())
}

pub fn attached<T>(work: impl FnOnce(Python<'_>) -> PyResult<T>) -> Res<T> {
    outside(|| Python::attach(|py| work(py).map_err(|exception| to_fault(py, exception))))
}

fn call_with(callee: &Bound<'_, PyAny>, arguments: &[Val], ir: &Arc<Ir>) -> PyResult<Val> {
    let py = callee.py();
    let arguments = arguments.iter().map(|argument| to_python(py, argument, ir)).collect::<PyResult<Vec<_>>>()?;
    to_val(&callee.call1(PyTuple::new(py, arguments)?)?, &mut Some(ir.clone()))
}

/// Calls Python in the middle of the core's work. It may read and edit the module.
pub fn call_back(machine: &mut Machine, callee: &Py<PyAny>, arguments: &[Val]) -> Res<Val> {
    let ir = machine.ir;
    let depth = BUILDING.with_borrow_mut(|modules| {
        modules.push(ir.clone());
        modules.len() - 1
    });
    let result = machine.lending_editor(|| attached(|py| call_with(callee.bind(py), arguments, ir)));
    BUILDING.with_borrow_mut(|modules| modules.truncate(depth));
    result
}

impl Host for PythonHost {
    fn answer(&self, question: Question) -> Res<Val> {
        let (answerer, arguments): (_, &[Val]) = match question {
            Question::Code(function) => ("compile", &[function.into()]),
            Question::Member(class, name) => ("member", &[class.into(), name.into()]),
            Question::OpNamed(name) => ("find_op", &[name.into()]),
            Question::Op(class) => ("describe_op", &[class.into()]),
            Question::Dialect(name) => ("load_dialect", &[name.into()]),
            Question::Encodings(name) => ("bytecode_encodings", &[name.into()]),
            Question::CanonicalRules(class) => ("canonical_rules", &[class.into()]),
            Question::Analysis(class) => ("describe_analysis", &[class.into()]),
            Question::Pass(name) => ("describe_pass", &[name.into()]),
            Question::PassNames => ("pass_names", &[]),
            Question::UnknownOp(name, is_generic) => ("unknown_op", &[name.into(), is_generic.into()]),
        };
        attached(|py| call_with(&named(py, answerer)?, arguments, &NO_MODULE))
    }

    fn call(&self, machine: &mut Machine, function: &'static Function, arguments: &[Val]) -> Res<Val> {
        // Taking the GIL once is cheaper than taking it for each step.
        outside(|| {
            Python::attach(|py| {
                let callee = python_function(py, function.id).map_or_else(|| py.None(), Bound::unbind);
                call_back(machine, &callee, arguments)
            })
        })
    }

    fn print(&self, text: &str, is_error: bool) -> Res<()> {
        let stream = if is_error { "stderr" } else { "stdout" };
        attached(|py| py.import("sys")?.getattr(stream)?.call_method1("write", (text,)).map(drop))
    }

    fn poll(&self) -> Res<()> {
        attached(|py| py.check_signals())
    }
}

/// The contents of a pack of all that these ops and passes lead to.
#[pyfunction]
pub fn record_pack<'py>(
    ops: &Bound<'py, PyAny>,
    passes: &Bound<'py, PyAny>,
    analysis: &Bound<'py, PyType>,
    members_of: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyBytes>> {
    let (py, _busy) = (ops.py(), Busy::new(ops.py()));
    let names = |names: &Bound<'py, PyAny>| to_val(names, &mut None)?.each(Val::text).or_raise(py);
    let catalog = Catalog {
        ops: names(ops)?,
        passes: names(passes)?,
        analysis: class_of(analysis)?,
        core_members: [&rewright_vm::core_members()[..], &rewright_solve::members()].concat(),
        members_of: &|class| attached(|_| call_with(members_of, &[class.into()], &NO_MODULE))?.each(Val::text),
    };
    Ok(PyBytes::new(py, &rewright_pack::record(&catalog).or_raise(py)?))
}
