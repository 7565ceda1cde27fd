//! Calls from Python to the VM's primitives, constructors and staged functions.

use crate::convert::{to_python, to_val};
use crate::errors::{OrRaise, error};
use crate::registry::{class_of, function_of, remember, signature_of};
use crate::session::{BUILDING, Busy, NO_MODULE, Session, building};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyTuple, PyType};
use rewright_attrs::Attr;
use rewright_ir::{Fault, Ir};
use rewright_vm::{Function, Val, builtin};
use std::sync::{Arc, OnceLock};

/// Calls `callee` in the module of its arguments, or else in `module`. Returns the result and the module.
fn call_value<'py>(
    callee: &Val,
    arguments: &Bound<'py, PyTuple>,
    named: Option<&Bound<'py, PyDict>>,
    mut module: Option<Arc<Ir>>,
) -> PyResult<(Bound<'py, PyAny>, Option<Arc<Ir>>)> {
    let (py, _busy) = (arguments.py(), Busy::new(arguments.py()));
    let (mut values, mut keywords) = (Vec::with_capacity(8), Vec::new());
    for argument in arguments {
        values.push(to_val(&argument, &mut module)?);
    }
    for (keyword, argument) in named.into_iter().flatten() {
        keywords.push(Attr::string(&keyword.extract::<String>()?));
        values.push(to_val(&argument, &mut module)?);
    }
    let ir = module.as_ref().unwrap_or(&NO_MODULE);
    let result = Session::on(py, ir)?.run(|machine| machine.call_value(callee, values, &keywords))?;
    Ok((to_python(py, &result, ir)?, module))
}

/// Makes an op at the insertion point, or a dialect's type or attribute.
#[pyfunction]
pub fn construct<'py>(
    class: &Bound<'py, PyType>,
    arguments: &Bound<'py, PyTuple>,
    fields: &Bound<'py, PyDict>,
) -> PyResult<Bound<'py, PyAny>> {
    let class = class_of(class)?;
    let module = building().filter(|_| class.is_a(builtin::OP));
    if module.is_none() && class.is_a(builtin::OP) {
        return Err(error(
            fields.py(),
            "Error",
            "there is no insertion point; build ops in a rule, or under `with before(op):`",
        ));
    }
    Ok(call_value(&class.into(), arguments, Some(fields), module)?.0)
}

/// Runs a Python function in the VM.
#[pyfunction]
pub fn call<'py>(function: &Bound<'py, PyAny>, arguments: &Bound<'py, PyTuple>) -> PyResult<Bound<'py, PyAny>> {
    Ok(call_value(&function_of(function)?.into(), arguments, None, None)?.0)
}

/// A function of the core, with the name, signature and documentation of its declaration in Python.
#[pyclass(frozen, module = "rewright._core")]
pub struct Primitive {
    declaration: Py<PyAny>,
    function: OnceLock<&'static Function>,
}

impl Primitive {
    pub fn function(this: &Bound<'_, Primitive>) -> PyResult<&'static Function> {
        if let Some(function) = this.get().function.get() {
            return Ok(function);
        }
        let declaration = this.get().declaration.bind(this.py());
        let name: String = declaration.getattr("__qualname__")?.extract()?;
        let function = Function::primitive(&name, signature_of(declaration)?);
        let function = function
            .ok_or_else(|| error(this.py(), "DefinitionError", &format!("the core has no primitive '{name}'")))?;
        Ok(this.get().function.get_or_init(|| remember(this.as_any(), function)))
    }
}

#[pymethods]
impl Primitive {
    #[new]
    fn new(declaration: Py<PyAny>) -> Primitive {
        Primitive { declaration, function: OnceLock::new() }
    }

    #[pyo3(signature = (*arguments, **named))]
    fn __call__<'py>(
        this: &Bound<'py, Self>,
        arguments: &Bound<'py, PyTuple>,
        named: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let function = Primitive::function(this)?;
        if function.name == "InsertionPoint.__exit__" {
            let module = BUILDING.with_borrow_mut(Vec::pop);
            return Ok(call_value(&function.into(), &PyTuple::new(this.py(), [this.py().None()])?, None, module)?.0);
        }
        // The core would give back a copy of the condition, and cannot take every object.
        if function.name == "require"
            && let (Ok((condition,)), None) = (arguments.extract::<(Bound<'py, PyAny>,)>(), named)
        {
            return if condition.is_truthy()? { Ok(condition) } else { Err(Fault::NO_MATCH).or_raise(this.py()) };
        }
        let (result, module) = call_value(&function.into(), arguments, named, None)?;
        if function.name == "InsertionPoint.__enter__" {
            BUILDING.with_borrow_mut(|modules| modules.extend(module));
        }
        Ok(result)
    }

    fn __get__<'py>(
        this: Bound<'py, Self>,
        instance: Option<Bound<'py, PyAny>>,
        _owner: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        static METHOD: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        match instance {
            Some(instance) => METHOD.import(this.py(), "types", "MethodType")?.call1((this, instance)),
            None => Ok(this.into_any()),
        }
    }

    fn __getattribute__<'py>(this: &Bound<'py, Self>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        let declaration = this.get().declaration.bind(this.py());
        match name {
            "__wrapped__" => Ok(declaration.clone()),
            "__name__" | "__qualname__" | "__doc__" | "__module__" | "__annotations__" => declaration.getattr(name),
            _ => this.py().get_type::<PyAny>().call_method1("__getattribute__", (this, name)),
        }
    }
}
