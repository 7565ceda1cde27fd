//! The printer that syntax hooks are given.

use crate::Writer;
use crate::state::State;
use rewright_attrs::Data;
use rewright_ir::Res;
use rewright_vm::schema::Schema;
use rewright_vm::{Guest, Machine, Val};
use std::sync::atomic::Ordering::Relaxed;

fn write(m: &mut Writer, item: &Val) -> Res<()> {
    let (ir, w) = (m.machine.ir, &mut *m.state);
    match item {
        Val::Str(text) => w.printer.out.extend_from_slice(text.as_bytes().unwrap_or_default()),
        Val::Int(value) => w.printer.integer(*value),
        Val::Bool(value) => w.text(if *value { "true" } else { "false" }),
        Val::Big(number) => w.text(&number.to_string()),
        Val::Attr(attr) => w.printer.attribute(*attr),
        Val::Value(value) => w.value(ir, *value),
        Val::Block(block) => w.label(ir, *block),
        other => {
            for (index, item) in other.seq()?.iter().enumerate() {
                m.state.text(if index > 0 { ", " } else { "" });
                item.descend(|item| write(m, item))??;
            }
        }
    }
    Ok(())
}

fn bytes(text: &Val) -> Res<&'static [u8]> {
    Ok(text.string()?.as_bytes().unwrap_or_default())
}

impl<'a> Guest<'a> for State {
    fn call(&mut self, machine: &mut Machine<'a>, primitive: usize, arguments: &[Val]) -> Res<Val> {
        BODIES[primitive](&mut Writer { machine, state: self }, arguments)
    }
}

rewright_vm::guest_primitives! { METHODS, Writer;
    "Printer.write" (m, items) => items.seq()?.iter().try_for_each(|item| write(m, item))?;
    "Printer.string" (m, text) => m.state.printer.string(bytes(text)?);
    "Printer.symbol" (m, name) => m.state.printer.symbol_name(bytes(name)?);
    "Printer.arrow_types" (m, types) => if types.truth()? {
        let bare = matches!(&types.seq()?[..], [Val::Attr(only)] if !matches!(only.data(), Data::FunctionType { .. }));
        m.state.text(if bare { " -> " } else { " -> (" });
        write(m, types)?;
        m.state.text(if bare { "" } else { ")" });
    };
    "Printer.attribute_without_type" (m, attr) => m.state.printer.attribute_without_type(attr.attr()?);
    "Printer.attributes" (m, op, elide, keyword) => {
        m.note_use_of(op.op()?);
        m.write_attributes(op.op()?, &elide.each::<_, Vec<_>>(Val::string)?, keyword.truth()?)
    };
    "Printer.field" (m, op, name) => {
        let (ir, op) = (m.machine.ir, op.op()?);
        m.note_use_of(op);
        let (index, slot) = ir.def(op).require_slot(name.string()?)?;
        slot.codec.print(&mut m.state.printer, ir.slot(op, index), false)
    };
    "Printer.argument_location" (m, argument) => {
        let (ir, argument) = (m.machine.ir, m.machine.value(argument)?);
        m.state.argument_location(ir, argument)
    };
    "Printer.region" (m, region, arguments, terminator, indent) => {
        let indent = indent.natural()? as usize;
        m.state.indent += indent;
        m.write_region(region.region()?, arguments.truth()?, terminator.truth()?, false)?;
        m.state.indent -= indent;
    };
    "Printer.op" (m, op) => {
        m.machine.spoil_trail();
        rewright_ir::deep(|| m.spell_op(op.op()?))?
    };
    "Printer.affine_expr" (m, expr, dims, symbols) => {
        let (ir, dims, symbols) = (m.machine.ir, m.machine.live_values(dims)?, m.machine.live_values(symbols)?);
        m.state.affine_expr(ir, expr.attr()?, &dims, &symbols)
    };
    "Printer.wants_later_spelling" (m) => m.machine.ir.has_later_spelling.load(Relaxed);
    "Printer.newline" (m, indent) => m.state.newline(indent.natural()? as usize);
}
