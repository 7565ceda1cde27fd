//! A register machine for the subset of Python that rules, verifiers, meanings and syntax hooks are written in.

mod calls;
mod class;
mod code;
mod equality;
mod frozen;
mod function;
mod host;
mod interpret;
mod machine;
mod members;
mod nesting;
mod operators;
pub mod prims;
mod seen;
mod slot;
mod val;

pub use class::{Class, Member, MemberName, builtin};
pub use code::{Args, Code, Instr, Operand};
pub use frozen::{Frozen, Plain};
pub use function::{Body, Function, Signature};
pub use host::{Host, host, install};
pub use machine::Machine;
pub use operators::{MAX_ITEMS, Operator};
pub use seen::Seen;
pub use val::{Items, Map, Opaque, Seq, Val};
