//! A register machine for the subset of Python that rules, verifiers, meanings and syntax hooks are written in.

mod calls;
mod class;
mod code;
mod context;
mod display;
mod equality;
mod fold;
mod frozen;
mod function;
mod guest;
mod interpret;
mod iteration;
mod machine;
mod members;
mod nesting;
mod operators;
mod parallel;
pub mod prims;
pub mod schema;
mod seen;
mod slot;
mod units;
mod val;
mod world;

pub use class::{Class, Member, MemberName, builtin, core_members};
pub use code::{Args, Code, Instr, Operand};
pub use context::{Context, Host, Question, ask, context};
pub use frozen::{Frozen, Plain};
pub use function::{Body, Function, Signature};
pub use guest::Guest;
pub use machine::Machine;
pub use operators::{MAX_ITEMS, Operator};
pub use parallel::{set_threads, threads};
pub use seen::Seen;
pub use val::{Items, Map, Opaque, Seq, Val};
pub use world::{outside, resume_world, stop_world, working};
