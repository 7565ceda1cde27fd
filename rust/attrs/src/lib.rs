//! Interned builtin MLIR types and attributes, with their parser and printer.

mod affine;
mod blob;
mod builders;
mod check;
mod data;
mod dialect;
mod elements;
mod float;
mod hex;
mod interner;
mod names;
mod number;
mod opaque;
mod parse;
mod print;
mod queries;
mod source;
mod summary;
pub mod table;

pub use affine::affine_binary;
pub use blob::{Blob, Resource};
pub use check::check;
pub use data::{AffineOp, DYNAMIC, Data, Sign};
pub use dialect::{
    DialectDef, DialectSyntax, Piece, dialect_defs, find_dialect_def, register, set_dialect_loader, set_finisher,
};
pub use float::FloatKind;
pub use interner::{Attr, collect, garbage_bytes};
pub use names::NameMap;
pub use number::Number;
pub use opaque::symbol_references;
pub use parse::{Location, Parsed, Parser, SyntaxError, fresh_distinct_ids};
pub use print::{Numbering, Prelude, Printer, Text};
pub use source::{BYTECODE_MAGIC, Origins, Source};
pub use summary::any_needs_prelude;

/// How deeply types, attributes and affine expressions may nest.
/// One written level can take two stored ones (`a - b` is `a + b * -1`), and 4096 written levels must fit.
pub const MAX_DEPTH: usize = 10_000;

/// Runs `work` with room on the stack, for recursion whose depth the input decides.
#[inline]
pub fn deep<T>(work: impl FnOnce() -> T) -> T {
    // Frames are far larger without optimization.
    stacker::maybe_grow(if cfg!(debug_assertions) { 1 << 20 } else { 128 << 10 }, 4 << 20, work)
}
