//! The extension module: handles, conversions and errors. All logic is in the other crates.

mod convert;
mod definitions;
mod errors;
mod execute;
mod handles;
mod host;
mod job;
mod modules;
mod packs;
mod primitive;
mod registry;
mod rewrite;
mod session;
mod terminal;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pyo3::pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        convert::Wrapped,
        definitions::{
            check_default, define_enum, define_parametrized, enum_case, forget_op, from_raw_bytes, parameter, raw_bytes,
        },
        errors::render,
        execute::{Frame, Program},
        handles::{Handle, Interned},
        host::record_pack,
        job::{Settings, flags, nested_ops, optimize, option_types, read_pipeline},
        modules::{copy, diagnostic, outline, parse, parse_file, set_threads, to_bytecode, to_text, verify},
        packs::{cache_folder, digest, put_pack, set_caches, take_pack},
        primitive::{Primitive, call, construct},
        registry::bind,
        rewrite::{cse, drive, each},
        terminal::{Progress, report, report_text, suggestion, write_file},
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        crate::host::install(module.py())?;
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }
}
