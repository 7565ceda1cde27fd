//! Python objects to and from the VM's values.

use crate::errors::{OrRaise, error};
use crate::handles::{Handle, Interned, Item};
use crate::primitive::Primitive;
use crate::registry::{class_of, function_of, named, python_class, python_function};
use num_bigint::BigInt;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{
    PyBool, PyDict, PyFloat, PyFrozenSet, PyInt, PyList, PyMapping, PyMappingProxy, PyRange, PySet, PyString, PyTuple,
    PyType,
};
use rewright_ir::Ir;
use rewright_vm::{Class, Items, MAX_ITEMS, Opaque, Val, builtin};
use std::any::Any;
use std::sync::Arc;

const MAX_DEPTH: usize = 200;

/// Passes any Python object through the core. It comes back as itself.
#[pyclass(frozen, name = "Opaque", module = "rewright._core")]
pub struct Wrapped(Py<PyAny>);

#[pymethods]
impl Wrapped {
    #[new]
    fn new(object: Py<PyAny>) -> Wrapped {
        Wrapped(object)
    }
}

fn unwrapped<'py>(py: Python<'py>, opaque: &dyn Opaque) -> Bound<'py, PyAny> {
    let wrapped = (opaque as &dyn Any).downcast_ref::<Wrapped>();
    wrapped.map_or_else(|| py.None(), |wrapped| wrapped.0.clone_ref(py)).into_bound(py)
}

impl Opaque for Wrapped {
    fn equals(&self, other: &dyn Opaque) -> bool {
        crate::host::attached(|py| self.0.bind(py).eq(unwrapped(py, other))).unwrap_or(false)
    }
}

/// `module` is the one that all handles so far belong to.
pub fn to_val(object: &Bound<'_, PyAny>, module: &mut Option<Arc<Ir>>) -> PyResult<Val> {
    convert(object, module, 0)
}

fn convert(object: &Bound<'_, PyAny>, module: &mut Option<Arc<Ir>>, depth: usize) -> PyResult<Val> {
    Ok(if object.is_none() {
        Val::None
    } else if let Ok(text) = object.cast::<PyString>() {
        text.to_str()?.into()
    } else if let Ok(truth) = object.cast::<PyBool>() {
        truth.is_true().into()
    } else if object.is_instance_of::<PyInt>() {
        object.extract::<i64>().map(Val::Int).or_else(|_| object.extract::<BigInt>().map(Val::from))?
    } else if let Ok(handle) = object.cast::<Handle>() {
        let (ir, item) = handle.get().parts()?;
        if !Arc::ptr_eq(module.get_or_insert_with(|| ir.clone()), ir) {
            return Err(error(object.py(), "Error", "ops, values and blocks of different modules cannot be mixed"));
        }
        item.into()
    } else if let Ok(interned) = object.cast::<Interned>() {
        interned.get().attr()?.into()
    } else if depth > MAX_DEPTH {
        return Err(PyTypeError::new_err("the value is nested too deeply"));
    } else {
        compound(object, module, depth + 1)?
    })
}

fn compound(object: &Bound<'_, PyAny>, module: &mut Option<Arc<Ir>>, depth: usize) -> PyResult<Val> {
    let mut items = |object: &Bound<'_, PyAny>| -> PyResult<Items> {
        let mut items = Items::new();
        for item in object.try_iter()? {
            items.push(convert(&item?, module, depth)?);
            // An iterator may have no end.
            if items.len() > MAX_ITEMS {
                return Err(error(object.py(), "Error", "the sequence is too long"));
            } else if items.len().is_multiple_of(1 << 16) {
                object.py().check_signals()?;
            }
        }
        Ok(items)
    };
    Ok(if object.is_exact_instance_of::<PyTuple>() {
        Val::sequence(builtin::TUPLE, items(object)?)
    } else if object.is_instance_of::<PyList>() {
        Val::sequence(builtin::LIST, items(object)?)
    } else if object.is_instance_of::<PyTuple>() {
        Val::sequence(class_of(&object.get_type())?.id, items(object)?)
    } else if let Ok(wrapped) = object.cast::<Wrapped>() {
        Val::Opaque(Arc::new(Box::new(Wrapped(wrapped.get().0.clone_ref(object.py())))))
    } else if let Ok(number) = object.cast::<PyFloat>() {
        number.value().into()
    } else if let Ok(class) = object.cast::<PyType>() {
        class_of(class)?.into()
    } else if let Ok(primitive) = object.cast::<Primitive>() {
        Primitive::function(primitive)?.into()
    } else if object.hasattr("__code__")? && !object.hasattr("__self__")? {
        function_of(object)?.into()
    } else if let Ok(mapping) = object.cast::<PyMapping>() {
        Val::mapping(
            if object.is_instance_of::<PyMappingProxy>() { builtin::MAPPING_PROXY } else { builtin::DICT },
            items(mapping.keys()?.as_any())?.into_iter().zip(items(mapping.values()?.as_any())?),
        )
    } else if object.is_instance_of::<PySet>() || object.is_instance_of::<PyFrozenSet>() {
        let class = if object.is_instance_of::<PySet>() { builtin::SET } else { builtin::FROZENSET };
        Val::mapping(class, items(object)?.into_iter().map(|item| (item, Val::None)))
    } else if object.is_instance_of::<PyRange>() {
        Val::sequence(builtin::RANGE, items(object)?)
    } else if let Ok(members) = object.getattr("__args__") {
        Val::sequence(builtin::TUPLE, items(&members)?)
    } else if let Ok(plain) = object.call_method0("tolist") {
        convert(&plain, module, depth)?
    } else if let Some(fields) = named(object.py(), "fields_of_instance")?.call1((object,))?.extract()? {
        Val::object(class_of(&object.get_type())?.id, items(&fields)?)
    } else if object.try_iter().is_ok() {
        Val::sequence(builtin::TUPLE, items(object)?)
    } else {
        return Err(PyTypeError::new_err(format!("the core cannot take a {}", object.get_type().name()?)));
    })
}

fn range<'py>(py: Python<'py>, items: &[i64]) -> PyResult<Bound<'py, PyAny>> {
    let first = items.first().map_or(0, |&first| i128::from(first));
    let step = items.get(1).map_or(1, |&second| i128::from(second) - first);
    py.get_type::<PyRange>().call1((first, first + step * items.len() as i128, step))
}

pub fn to_python<'py>(py: Python<'py>, value: &Val, ir: &Arc<Ir>) -> PyResult<Bound<'py, PyAny>> {
    let inner = |item: &Val| item.descend(|item| to_python(py, item, ir)).or_raise(py)?;
    let all = |items: &[Val]| items.iter().map(inner).collect::<PyResult<Vec<_>>>();
    match value {
        Val::None => Ok(py.None().into_bound(py)),
        Val::Bool(value) => value.into_bound_py_any(py),
        Val::Int(value) => value.into_bound_py_any(py),
        Val::Big(value) => BigInt::clone(value).into_bound_py_any(py),
        Val::Float(value) => value.into_bound_py_any(py),
        Val::Str(text) => String::from_utf8_lossy(text.as_bytes().unwrap_or_default()).into_bound_py_any(py),
        Val::Attr(attr) => Interned::make(py, *attr),
        Val::Op(op) => Handle::make(py, ir, Item::Op(*op)),
        Val::Value(value) => Handle::make(py, ir, Item::Value(*value)),
        Val::Block(block) => Handle::make(py, ir, Item::Block(*block)),
        Val::Region(region) => Handle::make(py, ir, Item::Region(*region)),
        Val::Function(function) => python_function(py, function.id).into_bound_py_any(py),
        Val::Class(class) => python_class(py, class),
        Val::Opaque(opaque) => Ok(unwrapped(py, &***opaque)),
        Val::Seq(seq) => {
            let items = all(&seq.items.borrow())?;
            match seq.class {
                builtin::LIST => PyList::new(py, items).map(Bound::into_any),
                builtin::TUPLE => PyTuple::new(py, items).map(Bound::into_any),
                builtin::RANGE => {
                    range(py, &seq.items.borrow().iter().map(Val::int).collect::<Result<Vec<_>, _>>().or_raise(py)?)
                }
                record => python_class(py, Class::by_id(record))?.call1(PyTuple::new(py, items)?),
            }
        }
        Val::Map(map) => {
            let dict = PyDict::new(py);
            for (key, value) in map.entries.borrow().iter() {
                dict.set_item(inner(key)?, inner(value)?)?;
            }
            match map.class {
                builtin::SET => PySet::new(py, dict.keys()).map(Bound::into_any),
                builtin::FROZENSET => PyFrozenSet::new(py, dict.keys()).map(Bound::into_any),
                builtin::MAPPING_PROXY => Ok(PyMappingProxy::new(py, dict.as_mapping()).into_any()),
                _ => Ok(dict.into_any()),
            }
        }
        Val::Object(_) if value.viewed().is_some() => inner(&Val::tuple(value.items().or_raise(py)?)),
        Val::Object(object) if !builtin::has(object.class) => {
            let class = python_class(py, Class::by_id(object.class))?;
            named(py, "instance_from_fields")?.call1((class, all(&object.items.borrow())?))
        }
        other => Err(PyTypeError::new_err(format!("a {} exists only in staged code", other.class_name()))),
    }
}
