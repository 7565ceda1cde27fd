//! MLIR text for ops, regions and blocks. One format program for each op drives both directions.

mod encoding;
mod file;
mod format;
mod names;
mod read;
mod read_format;
mod read_parallel;
mod read_template;
mod scope;
mod write;
mod write_format;
mod write_template;

pub use encoding::{invisible, not_text};
pub use file::load;
pub use format::Format;
pub use read::{Reader, parse, read_name};
pub use write::{MARK, Output, PrintOptions, Writer, print, value_name};
