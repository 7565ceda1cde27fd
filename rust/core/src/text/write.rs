//! Prints files, regions, blocks and ops in generic form.

use super::names::{Namer, Names};
use super::writer::{Output, PrintOptions, Writer};
use crate::fault::Res;
use crate::ir::{BlockId, Ir, OpId, RegionId, ValueId};
use crate::schema::{Role, Traits};
use crate::vm::{Machine, Val};
use rewright_attrs::Attr;
use smallvec::SmallVec;
use std::sync::Arc;

/// Prints an op. A top module comes with its aliases, resources and a final newline.
pub fn print(machine: &mut Machine, op: OpId, options: PrintOptions, output: Output) -> Res<Output> {
    let (ir, names) = (machine.ir, Arc::new(Names::new(machine.ir)));
    let is_top = ir.op(op).block.get().is_none();
    let prelude = if is_top { Some(Arc::new(machine.collect_prelude(op, options, &names)?)) } else { None };
    machine.writer = Some(Writer::new(options, names, prelude));
    machine.w().output = Some(output);
    if is_top {
        machine.w().printer.alias_definitions();
    }
    if options.generic {
        let (names, unit) = (machine.w().names.clone(), ir.ancestors(op).find(|&outer| ir.is(outer, Traits::ISOLATED)));
        Namer::default().name_all_apart(machine, &names, unit.unwrap_or(op))?;
    } else if ir.count(op, Role::Result) + ir.count(op, Role::Operand) > 0 || !ir.is(op, Traits::ISOLATED) {
        machine.name_around(op)?;
    }
    machine.write_op(op)?;
    let writer = machine.w();
    if is_top {
        writer.byte(b'\n');
        writer.printer.resource_section(&ir.other_resources.lock());
    }
    writer.flush()?;
    Ok(machine.writer.take().and_then(|writer| writer.output).unwrap_or(Output::Memory(Vec::new())))
}

/// The name that a value, or with its label a block, has in the text of the isolated op around it.
pub fn value_name(machine: &mut Machine, value: ValueId) -> Res<String> {
    let ir = machine.ir;
    machine.writer = Some(Writer::new(PrintOptions::default(), Arc::new(Names::new(ir)), None));
    machine.name_unit(ir.owner(ir.block_of(value)))?;
    match ir.ty(value) {
        Attr::NONE => machine.w().label(ir, ir.block_of(value)),
        _ => machine.w().value(ir, value),
    }
    Ok(String::from_utf8_lossy(&machine.w().printer.out).into())
}

impl Machine<'_> {
    #[inline(always)]
    pub fn w(&mut self) -> &mut Writer {
        self.writer.as_mut().expect("a Printer exists only while an op is printed")
    }

    fn name_around(&mut self, op: OpId) -> Res<()> {
        self.name_unit(self.ir.parent(op))
    }

    /// Names the inside of the nearest isolated op at or around `op`.
    fn name_unit(&mut self, op: OpId) -> Res<()> {
        let unit = self.ir.ancestors(op).find(|&outer| self.ir.is(outer, Traits::ISOLATED)).unwrap_or(op);
        let (names, mut namer) = (self.w().names.clone(), self.w().namer.take().unwrap_or_default());
        let result = if namer.named_early.contains(&unit) { Ok(()) } else { namer.name_inside(self, &names, unit) };
        self.w().namer = Some(namer);
        result
    }

    #[inline(always)]
    pub(super) fn write_op(&mut self, op: OpId) -> Res<()> {
        let ir = self.ir;
        self.tick()?;
        if ir.is(op, Traits::ISOLATED) && !self.w().options.generic {
            self.name_unit(op)?;
        }
        if self.w().options.marked {
            let entries = ir.regions(op).filter_map(|region| ir.blocks_in(region).next());
            self.w().mark(ir, ir.results(op).chain(entries.flat_map(|block| ir.arguments(block))));
        }
        self.w().result_names(ir, op);
        self.write_unnamed_op(op)?;
        if self.w().options.locations {
            self.w().location(ir, ir.origin(op));
        }
        Ok(())
    }

    /// Without a template.
    pub(super) fn spell_op(&mut self, op: OpId) -> Res<()> {
        let (ir, def) = (self.ir, self.ir.def(op));
        let format = def.formats.first().map_or(&[][..], |format| &format.0);
        let misfits = |m: &mut Self, hook| m.call(hook, &[op.into()]).and_then(|fits| Ok(!fits.truth()?));
        if self.w().options.generic
            || (def.hooks.print.is_none() && format.is_empty())
            || def
                .hooks
                .has_custom_form
                .map_or(Ok(false), |hook| misfits(self, hook))
                .map_err(|fault| fault.about(ir, op))?
        {
            return self.write_generic(op);
        }
        let writer = self.w();
        let is_at_home = writer.dialect.len() == def.prefix && def.name.starts_with(writer.dialect);
        writer.text(if is_at_home { &def.name[def.prefix + 1..] } else { &def.name });
        let written = match def.hooks.print {
            Some(hook) => self.call(hook, &[op.into(), Val::Printer]).map(drop),
            None => self.write_elements(op, format),
        };
        written.map_err(|fault| fault.about(ir, op))
    }

    fn write_generic(&mut self, op: OpId) -> Res<()> {
        let (ir, def, w) = (self.ir, self.ir.def(op), self.w());
        w.printer.string(def.name.as_bytes());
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
            self.w().text(if index == 0 { " (" } else { ", " });
            self.write_region(region, true, true, true)?;
        }
        let w = self.w();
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
        let ir: &Ir = self.ir;
        let (last, owner) = (ir.block(block).last.get(), ir.owner(block));
        let index = (ir.block(block).region.get().0 - ir.regions(owner).next().unwrap_or_default().0) as usize;
        let field = ir.def(owner).fields_of(Role::Region).iter().find(|field| ir.span(owner, field).contains(&index));
        let is_implicit = field.is_some_and(|field| field.body.implicit && field.body.terminator == ir.def(last).name);
        let is_bare =
            ir.count(last, Role::Operand) == 0 && ir.op(last).attrs.get().is_none() && ir.walk(last).next().is_none();
        if is_implicit && is_bare && ir.block(block).next.get().is_none() { last } else { OpId::NONE }
    }

    pub fn write_region(&mut self, region: RegionId, arguments: bool, terminator: bool, generic: bool) -> Res<()> {
        let (ir, w) = (self.ir, self.w());
        if w.is_collecting {
            return Ok(());
        }
        w.byte(b'{');
        let outer_dialect = std::mem::replace(&mut w.dialect, &ir.def(ir.region(region).op.get()).default_dialect);
        for (index, block) in ir.blocks_in(region).enumerate() {
            let is_empty = ir.block(block).first.get().is_none();
            if index > 0 || (arguments && ir.arguments(block).len() > 0) || (generic && is_empty) {
                self.w().block_header(ir, block);
            }
            let end = if terminator { OpId::NONE } else { self.implicit_terminator(block) };
            self.w().indent += 2;
            crate::deep(|| self.write_block(block, end))?;
            self.w().indent -= 2;
        }
        let w = self.w();
        w.dialect = outer_dialect;
        w.newline(0);
        w.byte(b'}');
        Ok(())
    }
}
