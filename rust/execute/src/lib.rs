//! Runs the register programs that Python traces from the ops' meanings.
//!
//! The instructions are the primitives of a meaning, on one lane, so this crate knows no op. All else is the host's:
//! a [`Frame`] stops where an op has no instructions or behaviour is undefined, and the host takes it from there.

mod floats;
mod format;
mod frame;
mod integers;
mod memory;
mod program;

pub use floats::{LibraryFunction, fused};
pub use frame::{Frame, Lane, Object, Stop};
pub use memory::{Bytes, View};
pub use program::{Program, Spelled};
