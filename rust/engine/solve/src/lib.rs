//! A sparse solver for analyses whose facts and transfer functions the host defines.

mod backward;
mod facts;
mod flow;
mod forward;
mod problem;
mod state;

pub use facts::{across, fact};
pub use flow::MEMBERS;
use rewright_vm::Val;

rewright_vm::primitives! { PRIMITIVES;
    "_fact" (m, analysis, value) => fact(m, analysis.as_class()?, m.live_value(value)?)?;
    "_across" (m, analysis, op, facts) => Val::tuple(across(m, analysis.as_class()?, m.live_op(op)?, &facts.items()?)?);
}
