//! MLIR's bytecode. It knows the encodings of `builtin`; those of other dialects come from the host.

mod format;
mod properties;
mod read;
mod write;

pub use read::read;
pub use write::{Encoded, write};
