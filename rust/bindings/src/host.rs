//! The core's way back into Python.

use crate::convert::{to_python, to_val};
use crate::errors::{OrRaise, to_fault};
use crate::registry::{alias_class, bind, named, python_function};
use crate::session::{BUILDING, NO_MODULE};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyFrozenSet, PyInt, PyList, PySet, PyString, PyTuple, PyType};
use rewright_core::fault::Res;
use rewright_core::ir::Ir;
use rewright_core::vm::{self, Class, Function, Host, Machine, Val, builtin};
use std::sync::Arc;

struct PythonHost;

pub fn install(py: Python<'_>) -> PyResult<()> {
    Class::define_builtins().or_raise(py)?;
    vm::install(&PythonHost);
    // A failure is met again, and reported, when the type or attribute is not found and an op needs the dialect.
    rewright_attrs::set_dialect_loader(|dialect| drop(PythonHost.ask("load_dialect", &[dialect.into()])));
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
        py.get_type::<PyType>(),
        function,
    ] {
        bind(class.into_any())?;
    }
    alias_class(&py.get_type::<PyFrozenSet>(), builtin::SET);
    Ok(())
}

pub fn attached<T>(work: impl FnOnce(Python<'_>) -> PyResult<T>) -> Res<T> {
    Python::attach(|py| work(py).map_err(|exception| to_fault(py, exception)))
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
    fn ask(&self, question: &str, arguments: &[Val]) -> Res<Val> {
        attached(|py| match (question, arguments) {
            ("function_name", [Val::Int(id)]) => call_name(py, *id as u32),
            _ => call_with(&named(py, question)?, arguments, &NO_MODULE),
        })
    }

    fn call(&self, machine: &mut Machine, function: &'static Function, arguments: &[Val]) -> Res<Val> {
        // Taking the GIL once is cheaper than taking it for each step.
        Python::attach(|py| {
            let callee = python_function(py, function.id).map_or_else(|| py.None(), Bound::unbind);
            call_back(machine, &callee, arguments)
        })
    }

    fn poll(&self) -> Res<()> {
        attached(|py| py.check_signals())
    }
}

fn call_name(py: Python<'_>, id: u32) -> PyResult<Val> {
    python_function(py, id)
        .map_or(Ok(Val::None), |function| to_val(&named(py, "function_name")?.call1((function,))?, &mut None))
}
