//! Op definitions as data, and what follows from them: field access, building and verification.

mod build;
mod codec;
mod definition;
mod fields;
mod signature;
mod verify;
mod verify_signature;

pub use build::Sizes;
pub use codec::{Codec, attribute_from};
pub use definition::*;
pub use signature::{Memo, Signatures};
