//! A sparse solver for analyses whose facts and transfer functions the host defines.

mod backward;
mod calls;
mod control;
mod facts;
mod flow;
mod forward;
mod problem;
mod state;

pub use facts::{across, fact};
use rewright_vm::Val;

/// The members of ops that the solver asks for.
pub fn members() -> Vec<&'static str> {
    [flow::MEMBERS, calls::MEMBERS].concat()
}

rewright_vm::primitives! { PRIMITIVES;
    "_fact" (m, analysis, value) => fact(m, analysis.as_class()?, m.live_value(value)?)?;
    "_across" (m, analysis, op, facts) => Val::tuple(across(m, analysis.as_class()?, m.live_op(op)?, &facts.items()?)?);
    "confine_analyses" (m, _, depth) => m.editor.confine_analyses(depth.natural()?);
    "known_calls" (m, root) => calls::known_calls(m, m.live_op(root)?)?;
}
