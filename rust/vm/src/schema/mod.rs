//! Op definitions as data, and what follows from them: field access, building and checking.

mod build;
mod check;
mod codec;
mod definition;
mod fields;
mod format;

pub use build::Sizes;
pub use check::check_signature;
pub use codec::{Codec, attribute_from};
pub use definition::*;
pub use fields::{Schema, sizes_in};
pub use format::{DictionaryStyle, Element, Format, Group, Target};
