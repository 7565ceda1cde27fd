//! Dialect types and enums, and the bytes of constants.

use crate::convert::{to_python, to_val};
use crate::errors::{OrRaise, error};
use crate::handles::Interned;
use crate::registry::class_of;
use crate::session::{Busy, NO_MODULE, collect_garbage};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyType};
use rewright_attrs::{Attr, Data, DialectDef, DialectSyntax, Piece, register};
use rewright_vm::schema::{Codec, OpDef};
use rewright_vm::{builtin, prims};

#[pyfunction]
pub fn forget_op(name: &str) {
    OpDef::forget(name);
}

#[pyfunction]
pub fn define_parametrized(
    class: &Bound<'_, PyType>,
    name: String,
    is_type: bool,
    pieces: Vec<(String, String)>,
) -> PyResult<()> {
    let piece = |(kind, text): (String, String)| match kind.as_str() {
        "literal" => Ok(Piece::Literal(text)),
        "type" => Ok(Piece::Type),
        "attribute" => Ok(Piece::Attribute),
        "integer" => Ok(Piece::Integer),
        "keyword" => Ok(Piece::Keyword),
        "keywords" => Ok(Piece::Keywords),
        "text" => Ok(Piece::Text),
        "types" => Ok(Piece::Types),
        "integers" => Ok(Piece::Integers),
        _ => Err(error(class.py(), "DefinitionError", &format!("'{kind}' is no kind of parameter"))),
    };
    let syntax = DialectSyntax::Pieces(pieces.into_iter().map(piece).collect::<PyResult<_>>()?);
    let class = class_of(class)?;
    let _ = class.dialect_def.set(register(DialectDef { name, is_type, class: class.id, syntax }));
    Ok(())
}

fn case_of<'py>(py: Python<'py>, def: &'static DialectDef, case: &str) -> PyResult<Bound<'py, PyAny>> {
    let attr = def
        .enum_attr(&[case])
        .ok_or_else(|| error(py, "DefinitionError", &format!("#{} has no case '{case}'", def.name)))?;
    Interned::make(py, attr)
}

/// Returns the first case, which stands for the enum.
#[pyfunction]
pub fn define_enum(
    py: Python<'_>,
    name: String,
    cases: Vec<String>,
    flags: bool,
    groups: Vec<(String, Vec<String>)>,
    separator: String,
    bare: bool,
) -> PyResult<Bound<'_, PyAny>> {
    let (first, syntax) =
        (cases.first().cloned().unwrap_or_default(), DialectSyntax::Enum { cases, flags, groups, separator, bare });
    case_of(py, register(DialectDef { name, is_type: false, class: builtin::ATTRIBUTE, syntax }), &first)
}

#[pyfunction]
pub fn enum_case<'py>(py: Python<'py>, sample: &Interned, case: &str) -> PyResult<Bound<'py, PyAny>> {
    let Data::Dialect { def, .. } = sample.attr()?.data() else { return Err(error(py, "Error", "not an enum")) };
    case_of(py, def, case)
}

/// Raises unless an attribute field with this codec can hold the value.
#[pyfunction]
pub fn check_default(codec: &str, detail: &Bound<'_, PyAny>, value: &Bound<'_, PyAny>) -> PyResult<()> {
    let (py, _busy) = (value.py(), Busy::new(value.py()));
    let codec = Codec::load(codec, &to_val(detail, &mut None)?).or_raise(py)?;
    match codec.encode(&to_val(value, &mut None)?).or_raise(py)? {
        attr if attr.is_none() || codec.accepts(attr) => Ok(()),
        attr => Err(error(py, "Error", &format!("expected {}, but got {attr}", codec.describe()))),
    }
}

#[pyfunction]
pub fn parameter<'py>(py: Python<'py>, owner: &Interned, index: usize) -> PyResult<Bound<'py, PyAny>> {
    let _busy = Busy::new(py);
    to_python(py, &prims::parameter(owner.attr()?, index).or_raise(py)?, &NO_MODULE)
}

#[pyfunction]
pub fn raw_bytes<'py>(py: Python<'py>, constant: &Interned) -> PyResult<Option<Bound<'py, PyBytes>>> {
    let attr = constant.attr()?;
    let fill = |bytes: &mut [u8]| {
        attr.read_raw_bytes(bytes);
        Ok(())
    };
    attr.raw_len().map(|len| PyBytes::new_with(py, len, fill)).transpose()
}

#[pyfunction]
pub fn from_raw_bytes<'py>(py: Python<'py>, r#type: &Interned, data: PyBuffer<u8>) -> PyResult<Bound<'py, PyAny>> {
    collect_garbage(py);
    let _busy = Busy::new(py);
    Interned::make(
        py,
        Attr::from_raw_bytes(r#type.attr()?, data.to_vec(py)?).map_err(|message| error(py, "Error", &message))?,
    )
}
