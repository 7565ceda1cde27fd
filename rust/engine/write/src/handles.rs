//! `str` and `repr` of ops, values, blocks and regions.

use crate::{PrintOptions, value_name};
use rewright_ir::{OpId, Res, abridged};
use rewright_vm::{Machine, Val};

fn describe(m: &mut Machine, handle: &Val) -> Res<String> {
    let ir = m.ir;
    Ok(match *handle {
        Val::Op(op) if ir.is_erased(op) => format!("{} (erased)", ir.name(op)),
        Val::Op(op) => format!("{} at {}", ir.name(op), ir.location(ir.origin(op))),
        Val::Value(value) if m.live_value(handle).is_ok() => format!("{}: {}", value_name(m, value)?, ir.ty(value)),
        Val::Block(block) if m.live_block(handle).is_ok() => {
            format!("{} of {}", value_name(m, ir.block(block).label.get())?, ir.name(ir.owner(block)))
        }
        Val::Region(region) => format!("of {}", ir.name(ir.region(region).op.get())),
        _ => "(erased)".into(),
    })
}

/// A custom form may rely on what the verifier checks. The generic one can show an op that is half built.
fn text(m: &mut Machine, op: OpId) -> Res<String> {
    let mut attempt = |generic| crate::text(m, op, PrintOptions { generic, ..Default::default() });
    Ok(String::from_utf8_lossy(&attempt(false).or_else(|_| attempt(true))?).into_owned())
}

rewright_vm::primitives! { ALL;
    "describe_handle" (m, handle) => abridged(&describe(m, handle)?);
    "op_text" (m, op) => m.live_op(op).and_then(|op| text(m, op))?;
}
