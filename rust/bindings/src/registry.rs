//! Pairs Python's classes and functions with the core's. Both are kept for good, so an address is a key.

use crate::convert::to_val;
use crate::errors::OrRaise;
use parking_lot::Mutex;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple, PyType};
use rewright_attrs::Attr;
use rewright_vm::{Body, Class, Frozen, Function, Signature, builtin};
use std::collections::BTreeMap;

/// The lock is never held across a call into Python.
static REGISTRY: Mutex<Registry> = Mutex::new(Registry {
    named: BTreeMap::new(),
    classes: BTreeMap::new(),
    functions: BTreeMap::new(),
    python_classes: BTreeMap::new(),
    python_functions: BTreeMap::new(),
});

struct Registry {
    named: BTreeMap<String, Py<PyAny>>,
    classes: BTreeMap<usize, &'static Class>,
    functions: BTreeMap<usize, &'static Function>,
    python_classes: BTreeMap<u32, Py<PyAny>>,
    python_functions: BTreeMap<u32, Py<PyAny>>,
}

/// Tells the core of a class or function of the package, which it knows by name. Returns it.
#[pyfunction]
pub fn bind(item: Bound<'_, PyAny>) -> PyResult<Bound<'_, PyAny>> {
    let name: String = item.getattr("__name__")?.extract()?;
    let mut registry = REGISTRY.lock();
    if let Some(id) = builtin::ALL.iter().position(|class| class.0 == name) {
        registry.classes.insert(item.as_ptr() as usize, Class::by_id(id as u32));
        registry.python_classes.insert(id as u32, item.clone().unbind());
    }
    registry.named.insert(name, item.clone().unbind());
    Ok(item)
}

fn missing(what: &str) -> PyErr {
    PyRuntimeError::new_err(format!("rewright is not fully imported: {what} is missing"))
}

pub fn named<'py>(py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
    REGISTRY.lock().named.get(name).map(|item| item.bind(py).clone()).ok_or_else(|| missing(name))
}

pub fn python_class<'py>(py: Python<'py>, class: &Class) -> PyResult<Bound<'py, PyAny>> {
    let found = REGISTRY.lock().python_classes.get(&class.host_class).map(|class| class.bind(py).clone());
    found.ok_or_else(|| missing(&class.name))
}

pub fn python_function(py: Python<'_>, id: u32) -> Option<Bound<'_, PyAny>> {
    REGISTRY.lock().python_functions.get(&id).map(|function| function.bind(py).clone())
}

pub fn class_of(python: &Bound<'_, PyType>) -> PyResult<&'static Class> {
    let key = python.as_ptr() as usize;
    if let Some(class) = REGISTRY.lock().classes.get(&key) {
        return Ok(class);
    }
    let bases = python.mro().iter().skip(1).map(|base| Ok(class_of(base.cast()?)?.id)).collect::<PyResult<_>>()?;
    let class = Class::define(python.name()?.to_str()?, bases, None).or_raise(python.py())?;
    let mut registry = REGISTRY.lock();
    registry.python_classes.insert(class.id, python.clone().into_any().unbind());
    Ok(registry.classes.entry(key).or_insert(class))
}

pub fn signature_of(function: &Bound<'_, PyAny>) -> PyResult<Signature> {
    const VARIADIC: u32 = 4;
    const KEYWORDS: u32 = 8;
    let code = function.getattr("__code__")?;
    let positional: usize = code.getattr("co_argcount")?.extract()?;
    let count = positional + code.getattr("co_kwonlyargcount")?.extract::<usize>()?;
    let names: Vec<String> = code.getattr("co_varnames")?.extract()?;
    let defaults: Option<Bound<PyTuple>> = function.getattr("__defaults__")?.extract()?;
    let keyword_defaults: Option<Bound<PyDict>> = function.getattr("__kwdefaults__")?.extract()?;
    let default = |index: usize| -> PyResult<Option<Frozen>> {
        let value = match (&defaults, &keyword_defaults) {
            (Some(all), _) if index < positional => {
                (index + all.len()).checked_sub(positional).map(|at| all.get_item(at)).transpose()?
            }
            (_, Some(all)) => all.get_item(&names[index])?,
            _ => None,
        };
        value.map(|value| Ok(to_val(&value, &mut None)?.freeze().forever())).transpose()
    };
    let parameters =
        (0..count).map(|index| Ok((Attr::string(&names[index]), default(index)?))).collect::<PyResult<_>>()?;
    let flags: u32 = code.getattr("co_flags")?.extract()?;
    Ok(Signature { parameters, positional, variadic: flags & VARIADIC != 0, keywords: flags & KEYWORDS != 0 })
}

pub fn remember(python: &Bound<'_, PyAny>, function: &'static Function) -> &'static Function {
    let mut registry = REGISTRY.lock();
    registry.python_functions.insert(function.id, python.clone().unbind());
    registry.functions.entry(python.as_ptr() as usize).or_insert(function)
}

/// The staged form of a Python function. It is compiled when it is first called.
pub fn function_of(python: &Bound<'_, PyAny>) -> PyResult<&'static Function> {
    if let Some(function) = REGISTRY.lock().functions.get(&(python.as_ptr() as usize)) {
        return Ok(function);
    }
    let name = python.getattr("__name__")?.extract()?;
    let file = python.getattr("__code__")?.getattr("co_filename")?.str()?.to_string_lossy().into_owned();
    Ok(remember(python, Function::define(name, file, signature_of(python)?, Body::Staged(Default::default()))))
}
