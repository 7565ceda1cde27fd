//! A sparse solver for analyses whose facts and transfer functions the host defines.

mod backward;
mod facts;
mod flow;
mod forward;
mod problem;
mod state;

pub use facts::Facts;
