//! The base classes of all Python objects that stand for something in the core.

use crate::errors::OrRaise;
use crate::registry::python_class;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple, PyType};
use pyo3::{IntoPyObjectExt, PyClass, ffi};
use rewright_attrs::Attr;
use rewright_ir::{BlockId, Ir, OpId, PINNED, RegionId, ValueId};
use rewright_vm::{Class, Val, builtin, is_only_result};
use std::sync::{Arc, OnceLock};

#[derive(Clone, Copy, PartialEq)]
pub enum Item {
    Op(OpId),
    Value(ValueId),
    Block(BlockId),
    Region(RegionId),
}

impl From<Item> for Val {
    fn from(item: Item) -> Val {
        match item {
            Item::Op(op) => op.into(),
            Item::Value(value) => value.into(),
            Item::Block(block) => block.into(),
            Item::Region(region) => region.into(),
        }
    }
}

/// An object of a Python subclass of `T`, made without the subclass's own constructor.
fn blank<'py, T: PyClass>(py: Python<'py>, class: &Class) -> PyResult<Bound<'py, T>> {
    let (base, subclass) = (T::type_object(py), python_class(py, class)?.cast_into::<PyType>()?);
    // SAFETY: a class with a `#[new]` has a `tp_new`, which takes any of its subclasses and returns a new reference
    // to an instance of it. Going through `__new__` would do the same, at several times the cost.
    unsafe {
        if ffi::PyType_IsSubtype(subclass.as_type_ptr(), base.as_type_ptr()) == 0 {
            return Err(unbound());
        }
        let new: ffi::newfunc = std::mem::transmute(ffi::PyType_GetSlot(base.as_type_ptr(), ffi::Py_tp_new));
        let object = new(subclass.as_type_ptr(), PyTuple::empty(py).as_ptr(), std::ptr::null_mut());
        Ok(Bound::from_owned_ptr_or_err(py, object)?.cast_into_unchecked())
    }
}

fn unbound() -> PyErr {
    PyTypeError::new_err("this class cannot be instantiated directly")
}

#[pyclass(subclass, frozen, module = "rewright._core")]
pub struct Handle(OnceLock<(Arc<Ir>, Item)>);

impl Handle {
    pub fn make<'py>(py: Python<'py>, ir: &Arc<Ir>, item: Item) -> PyResult<Bound<'py, PyAny>> {
        let (class, op) = match item {
            Item::Op(op) => (ir.op(op).class(), op),
            Item::Value(value) => (builtin::VALUE, ir.definer(value)),
            Item::Block(_) => (builtin::BLOCK, OpId::NONE),
            Item::Region(_) => (builtin::REGION, OpId::NONE),
        };
        op.some().into_iter().for_each(|op| ir.op(op).mark(PINNED, true));
        let handle = blank::<Handle>(py, Class::by_id(class))?;
        let _ = handle.get().0.set((ir.clone(), item));
        Ok(handle.into_any())
    }

    pub fn parts(&self) -> PyResult<(&Arc<Ir>, Item)> {
        self.0.get().map(|(ir, item)| (ir, *item)).ok_or_else(unbound)
    }
}

#[pymethods]
impl Handle {
    #[new]
    fn new() -> Handle {
        Handle(OnceLock::new())
    }

    fn __eq__(&self, py: Python<'_>, other: &Handle) -> PyResult<bool> {
        let ((ir, item), (other_ir, other_item)) = (self.parts()?, other.parts()?);
        match (item, other_item) {
            _ if !Arc::ptr_eq(ir, other_ir) => Ok(false),
            (Item::Op(op), Item::Value(value)) | (Item::Value(value), Item::Op(op)) => {
                is_only_result(ir, op, value).or_raise(py)
            }
            _ => Ok(item == other_item),
        }
    }

    /// An op's is never that of a value, so that as keys the two stay apart, as they do in staged code.
    fn __hash__(&self) -> PyResult<u64> {
        Ok(match self.parts()?.1 {
            Item::Op(OpId(id)) => u64::from(id) | 1 << 32,
            Item::Value(ValueId(id)) | Item::Block(BlockId(id)) | Item::Region(RegionId(id)) => id.into(),
        })
    }
}

#[pyclass(subclass, frozen, module = "rewright._core")]
pub struct Interned(OnceLock<Attr>);

impl Interned {
    pub fn make(py: Python<'_>, attr: Attr) -> PyResult<Bound<'_, PyAny>> {
        let object = blank::<Interned>(py, Class::by_id(builtin::class_of(attr)))?;
        attr.retain();
        let _ = object.get().0.set(attr);
        Ok(object.into_any())
    }

    pub fn attr(&self) -> PyResult<Attr> {
        self.0.get().copied().ok_or_else(unbound)
    }

    fn word(&self) -> PyResult<Option<&'static str>> {
        Ok(self.attr()?.word().and_then(|word| word.as_str()))
    }
}

impl Drop for Interned {
    fn drop(&mut self) {
        self.0.get().into_iter().for_each(|attr| attr.release());
    }
}

#[pymethods]
impl Interned {
    #[new]
    fn new() -> Interned {
        Interned(OnceLock::new())
    }

    fn __eq__(&self, other: &Bound<'_, PyAny>) -> PyResult<Py<PyAny>> {
        let py = other.py();
        if let Ok(other) = other.cast::<Interned>() {
            (self.0 == other.get().0).into_py_any(py)
        } else if let Some(word) = self.word()?.filter(|_| other.is_instance_of::<PyString>()) {
            other.eq(word)?.into_py_any(py)
        } else {
            Ok(py.NotImplemented())
        }
    }

    fn __hash__(&self, py: Python<'_>) -> PyResult<isize> {
        self.word()?.map_or_else(|| self.attr().map(|attr| attr.0 as isize), |word| PyString::new(py, word).hash())
    }

    fn __str__(&self) -> PyResult<String> {
        self.attr().map(|attr| attr.to_string())
    }
}
