//! MLIR text for ops, regions and blocks. One format program for each op drives both directions.

mod encoding;
mod file;
mod format;
mod names;
mod read;
mod read_format;
mod read_parallel;
mod read_template;
mod reader;
mod scope;
mod write;
mod write_block;
mod write_format;
mod write_prelude;
mod write_template;
mod writer;

pub use encoding::{invisible, not_text};
pub use file::load;
pub use format::Format;
pub use read::parse;
pub use reader::{Reader, read_name};
pub use write::{print, value_name};
pub use writer::{MARK, Output, PrintOptions, Writer};
