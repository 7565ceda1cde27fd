//! The writer of MLIR text. This file has files, regions, blocks, and ops in generic form.

mod block;
mod format;
mod handles;
mod names;
mod names_from_locations;
mod prelude;
mod primitives;
mod state;
mod template;

pub use state::{MARK, Output, PrintOptions};

use crate::names::{Namer, Names};
use crate::state::State;
use rewright_attrs::Attr;
use rewright_ir::{BlockId, Ir, OpId, PROPERTIES_SLOT, RegionId, Res, Traits, ValueId};
use rewright_vm::prims::Primitive;
use rewright_vm::schema::{Role, Schema};
use rewright_vm::{Function, Machine, Val};
use smallvec::SmallVec;
use std::sync::Arc;

/// The printer's methods, and then the texts of handles.
pub static PRIMITIVES: [Primitive; primitives::METHODS.len() + handles::ALL.len()] = {
    let mut all = [handles::ALL[0]; _];
    let (methods, others) = all.split_at_mut(primitives::METHODS.len());
    methods.copy_from_slice(&primitives::METHODS);
    others.copy_from_slice(handles::ALL);
    all
};

/// Prints an op. A top module comes with its aliases, resources and a final newline.
pub fn write(machine: &mut Machine, op: OpId, options: PrintOptions, output: Output) -> Res<Output> {
    let (ir, names) = (machine.ir, Arc::new(Names::new(machine.ir)));
    let is_top = ir.op(op).block.get().is_none();
    let prelude = if is_top { Some(Arc::new(prelude::collect(machine, op, options, &names)?)) } else { None };
    let mut state = State::new(options, names.clone(), prelude);
    state.output = Some(output);
    if is_top {
        state.printer.alias_definitions();
    }
    let mut writer = Writer { machine, state: &mut state };
    if options.generic {
        let unit = ir.ancestors(op).find(|&outer| ir.is(outer, Traits::ISOLATED));
        Namer::new(options).name_all_apart(writer.machine, &names, unit.unwrap_or(op))?;
    } else if ir.count(op, Role::Result) + ir.count(op, Role::Operand) > 0 || !ir.is(op, Traits::ISOLATED) {
        writer.name_around(op)?;
    }
    if options.only_body {
        if !options.generic {
            writer.name_unit(op)?;
        }
        let blocks = ir.regions(op).flat_map(|region| ir.blocks_in(region));
        blocks.flat_map(|block| ir.ops_in(block)).try_for_each(|inner| writer.write_op(inner))?;
    } else {
        writer.write_op(op)?;
    }
    if is_top {
        state.byte(b'\n');
        state.printer.resource_section(&ir.other_resources.lock(), options.longest_resource);
    }
    state.flush()?;
    Ok(state.output.unwrap_or(Output::Memory(Vec::new())))
}

/// The text of an op, as `write` gives it.
pub fn text(machine: &mut Machine, op: OpId, options: PrintOptions) -> Res<Vec<u8>> {
    match write(machine, op, options, Output::Memory(Vec::new()))? {
        Output::Memory(text) => Ok(text),
        Output::Stream(_) => unreachable!("the writer returns the output that it was given"),
    }
}

/// The name that a value, or with its label a block, has in the text of the isolated op around it.
fn value_name(machine: &mut Machine, value: ValueId) -> Res<String> {
    let ir = machine.ir;
    let mut state = State::new(PrintOptions::default(), Arc::new(Names::new(ir)), None);
    Writer { machine, state: &mut state }.name_unit(ir.owner(ir.block_of(value)))?;
    match ir.ty(value) {
        Attr::NONE => state.label(ir, ir.block_of(value)),
        _ => state.value(ir, value),
    }
    Ok(String::from_utf8_lossy(&state.printer.out).into())
}

struct Writer<'w, 'a> {
    machine: &'w mut Machine<'a>,
    state: &'w mut State,
}

impl Writer<'_, '_> {
    /// Calls a function that may use the printer.
    fn call_hook(&mut self, hook: &'static Function, arguments: &[Val]) -> Res<Val> {
        self.machine.call_hosting(self.state, &Val::Printer, hook, arguments)
    }

    fn name_around(&mut self, op: OpId) -> Res<()> {
        self.name_unit(self.machine.ir.parent(op))
    }

    /// Names the inside of the nearest isolated op at or around `op`.
    fn name_unit(&mut self, op: OpId) -> Res<()> {
        let unit =
            self.machine.ir.ancestors(op).find(|&outer| self.machine.ir.is(outer, Traits::ISOLATED)).unwrap_or(op);
        let (names, mut namer) = (self.state.names.clone(), self.state.namer.take().unwrap_or_default());
        let result =
            if namer.named_early.contains(&unit) { Ok(()) } else { namer.name_inside(self.machine, &names, unit) };
        self.state.namer = Some(namer);
        result
    }

    #[inline(always)]
    pub fn write_op(&mut self, op: OpId) -> Res<()> {
        let ir = self.machine.ir;
        self.machine.tick()?;
        if ir.is(op, Traits::ISOLATED) && !self.state.options.generic {
            self.name_unit(op)?;
        }
        if self.state.options.marked {
            let entries = ir.regions(op).filter_map(|region| ir.blocks_in(region).next());
            self.state.mark(ir, ir.results(op).chain(entries.flat_map(|block| ir.arguments(block))));
        }
        self.state.result_names(ir, op);
        self.write_unnamed_op(op)?;
        if self.state.options.locations {
            self.state.location(ir, ir.origin(op));
        }
        Ok(())
    }

    /// Without a template.
    pub fn spell_op(&mut self, op: OpId) -> Res<()> {
        let (ir, def) = (self.machine.ir, self.machine.ir.def(op));
        let format = format::chosen(ir, op);
        let misfits = |m: &mut Self, hook| m.machine.call(hook, &[op.into()]).and_then(|fits| Ok(!fits.truth()?));
        if self.state.options.generic
            || (def.hooks.print.is_none() && format.is_empty())
            || def
                .hooks
                .has_custom_form
                .map_or(Ok(false), |hook| misfits(self, hook))
                .map_err(|fault| fault.about(ir, op))?
        {
            return self.write_generic(op);
        }
        let writer = &mut *self.state;
        writer.text(if writer.is_at_home(def) { &def.name[def.prefix + 1..] } else { &def.name });
        let written = match def.hooks.print {
            Some(hook) => self.call_hook(hook, &[op.into(), Val::Printer]).map(drop),
            None => self.write_elements(op, format),
        };
        written.map_err(|fault| fault.about(ir, op))
    }

    fn write_generic(&mut self, op: OpId) -> Res<()> {
        let (ir, def, w) = (self.machine.ir, self.machine.ir.def(op), &mut *self.state);
        w.printer.string(ir.name(op).as_bytes());
        w.byte(b'(');
        w.each(ir.operands(op), |w, operand| w.value(ir, operand));
        w.byte(b')');
        if ir.count(op, Role::Successor) > 0 {
            w.byte(b'[');
            w.each(ir.successors(op), |w, block| w.label(ir, block));
            w.byte(b']');
        }
        let mut properties: SmallVec<[(Attr, Attr); 8]> =
            def.slots.iter().map(|slot| slot.name).zip(ir.slots(op)).collect();
        if def.traits.any(Traits::UNREGISTERED) {
            properties.truncate(PROPERTIES_SLOT as usize + 1);
        }
        properties.retain(|property| property.1.is_some());
        properties.sort_by_key(|property| property.0.as_str());
        if !properties.is_empty() {
            w.text(" <");
            match def.traits.any(Traits::UNREGISTERED) {
                true => w.printer.attribute(properties[0].1),
                false => w.printer.entries(&properties),
            }
            w.byte(b'>');
        }
        for (index, region) in ir.regions(op).enumerate() {
            self.state.text(if index == 0 { " (" } else { ", " });
            self.write_region(region, true, true, true)?;
        }
        let w = &mut *self.state;
        w.text(if ir.count(op, Role::Region) > 0 { ")" } else { "" });
        if !ir.op(op).attrs.get().entries().is_empty() {
            w.byte(b' ');
            w.printer.attribute(ir.op(op).attrs.get());
        }
        w.text(" : ");
        let inputs: SmallVec<[Attr; 6]> = ir.operands(op).map(|value| ir.ty(value)).collect();
        w.printer.function_type(&inputs, &ir.results(op).map(|value| ir.ty(value)).collect::<SmallVec<[Attr; 4]>>());
        Ok(())
    }

    /// The terminator of a block, if the custom form leaves it out.
    fn implicit_terminator(&self, block: BlockId) -> OpId {
        let ir: &Ir = self.machine.ir;
        let (last, owner) = (ir.block(block).last.get(), ir.owner(block));
        let index = (ir.block(block).region.get().0 - ir.regions(owner).next().unwrap_or_default().0) as usize;
        let field = ir.def(owner).fields_of(Role::Region).iter().find(|field| ir.span(owner, field).contains(&index));
        let is_implicit = field.is_some_and(|field| field.body.implicit && field.body.terminator == ir.name(last));
        let is_bare = || {
            let mut declared = ir.def(last).visible_slots().iter().zip(ir.slots(last));
            ir.count(last, Role::Operand) == 0
                && ir.op(last).attrs.get().is_none()
                && declared.all(|(slot, attr)| attr == slot.default)
                && ir.walk(last).next().is_none()
        };
        if is_implicit && is_bare() && ir.block(block).next.get().is_none() { last } else { OpId::NONE }
    }

    fn spell_region(&mut self, region: RegionId, arguments: bool, terminator: bool, generic: bool) -> Res<()> {
        let (ir, w) = (self.machine.ir, &mut *self.state);
        if w.is_collecting {
            return Ok(());
        }
        w.byte(b'{');
        let outer_dialect = std::mem::replace(&mut w.dialect, &ir.def(ir.region(region).op.get()).default_dialect);
        for (index, block) in ir.blocks_in(region).enumerate() {
            let is_empty = ir.block(block).first.get().is_none();
            if index > 0 || (arguments && ir.arguments(block).len() > 0) || (generic && is_empty) {
                self.state.block_header(ir, block);
            }
            let end = if terminator { OpId::NONE } else { self.implicit_terminator(block) };
            self.state.indent += 2;
            rewright_ir::deep(|| self.write_block(block, end))?;
            self.state.indent -= 2;
        }
        let w = &mut *self.state;
        w.dialect = outer_dialect;
        w.newline(0);
        w.byte(b'}');
        Ok(())
    }
}
