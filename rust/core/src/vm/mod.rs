//! A register machine for the subset of Python that rules, verifiers, meanings and syntax hooks are written in.

mod class;
mod code;
mod function;
mod host;
mod interpret;
mod machine;
mod nesting;
mod operators;
pub mod prims;
mod slot;
mod val;

pub use class::{Class, Member, MemberName, Site, builtin};
pub use code::{Args, Code, Instr, Operand};
pub use function::{Body, Function, Signature};
pub use host::{Host, host, install};
pub use machine::Machine;
pub use operators::{MAX_ITEMS, Operator};
pub use val::{Frozen, Items, Map, Opaque, Plain, Seq, Val};
