//! `rewright._core`: handles, conversions and errors. All logic is in the other two crates.

mod convert;
mod definitions;
mod errors;
mod execute;
mod handles;
mod host;
mod modules;
mod primitive;
mod registry;
mod rewrite;
mod session;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pyo3::pymodule]
mod _core {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        convert::Wrapped,
        definitions::{define_enum, define_parametrized, enum_case, forget_op, from_raw_bytes, parameter, raw_bytes},
        execute::{Frame, Program},
        handles::{Handle, Interned},
        modules::{copy, outline, parse, parse_file, parse_stream, set_threads, take_remarks, to_text, verify, write},
        primitive::{Primitive, call, construct},
        registry::bind,
        rewrite::{cse, drive, each},
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        crate::host::install(module.py())?;
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }
}
