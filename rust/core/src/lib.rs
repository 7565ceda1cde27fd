//! The part of rewright that runs. It knows no dialect: definitions and rules reach it through [`vm::Host`].

pub mod dataflow;
pub mod fault;
pub mod ir;
pub mod parallel;
pub mod rewrite;
pub mod schema;
pub mod text;
pub mod vm;

/// Runs `work` with room on the stack, for recursion whose depth the input decides.
#[inline]
pub(crate) fn deep<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 4 << 20, work)
}
