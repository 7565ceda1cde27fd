//! MLIR text for ops, regions and blocks. One format program for each op drives both directions.

mod encoding;
mod format;
mod names;
mod read;
mod read_format;
mod read_parallel;
mod scope;
mod write;
mod write_format;

pub use encoding::not_text;
pub use format::Format;
pub use read::{Reader, parse, read_name};
pub use write::{MARK, Output, PrintOptions, Writer, print, value_name};
