//! Finds what a file's aliases and resource section must hold, before its ops are printed.

use crate::Writer;
use crate::names::Names;
use crate::state::{PrintOptions, State};
use rewright_attrs::{Attr, Data, Prelude, Printer};
use rewright_ir::{Ir, NESTED, OpId, Res, Traits, ValueId};
use rewright_vm::Machine;
use rewright_vm::schema::Schema;
use smallvec::SmallVec;
use std::sync::Arc;

/// The type of a block's argument, and its location if that is printed.
fn shown(ir: &Ir, argument: ValueId, options: PrintOptions) -> [Attr; 2] {
    [ir.ty(argument), if options.locations { Attr(ir.argument_location(argument).get()) } else { Attr::NONE }]
}

/// In the generic form MLIR numbers what is in an op's regions first, then its types, then its attributes by name.
fn collect_generic(ir: &Ir, op: OpId, options: PrintOptions, printer: &mut Printer) {
    let note = |printer: &mut Printer, attr: Attr| {
        if attr.is_some() && attr.needs_prelude() {
            printer.attribute(attr);
            drop(printer.take());
        }
    };
    for block in ir.regions(op).flat_map(|region| ir.blocks_in(region)) {
        ir.arguments(block).flat_map(|argument| shown(ir, argument, options)).for_each(|attr| note(printer, attr));
        rewright_ir::deep(|| ir.ops_in(block).for_each(|inner| collect_generic(ir, inner, options, printer)));
    }
    ir.operands(op).chain(ir.results(op)).for_each(|value| note(printer, ir.ty(value)));
    let declared = ir.def(op).slots.iter().map(|slot| slot.name).zip(ir.slots(op));
    let named = declared.chain(ir.op(op).attrs.get().entries().iter().copied());
    let mut named: SmallVec<[_; 4]> = named.filter(|entry| entry.1.is_some() && entry.1.needs_prelude()).collect();
    named.sort_by_key(|entry| entry.0.as_str());
    named.into_iter().for_each(|entry| note(printer, entry.1));
    if options.locations {
        note(printer, ir.op(op).location.get());
    }
}

/// Finds the affine maps and resources in the text, by printing each op that may have one.
pub fn collect<'a>(machine: &mut Machine<'a>, top: OpId, options: PrintOptions, names: &Arc<Names>) -> Res<Prelude> {
    if !rewright_attrs::any_needs_prelude() {
        return Ok(Prelude::default());
    }
    let ir: &'a Ir = machine.ir;
    if options.generic {
        let mut printer = Printer { collecting: Some(Prelude::default()), ..Printer::default() };
        collect_generic(ir, top, options, &mut printer);
        let mut prelude = printer.collecting.take().unwrap_or_default();
        prelude.inline_maps = options.local_scope;
        return Ok(prelude);
    }
    let roots: Vec<OpId> =
        std::iter::once(top).chain(ir.walk_where(top, |op| ir.is(op, Traits::SYMBOL_TABLE))).collect();
    let start = |_: &mut Machine<'a>| {
        let mut state = State::new(options, names.clone(), None);
        state.is_collecting = true;
        (state, Vec::new())
    };
    // A thread takes its pieces in order, so what its templates let it skip is in an earlier piece of its own.
    let share = roots.len().div_ceil(64);
    let collect = |machine: &mut Machine<'a>, (state, found): &mut (Box<State>, Vec<_>), piece: usize| {
        state.printer =
            Printer { collecting: Some(Prelude::default()), elide_larger_than: options.elide, ..Printer::default() };
        let mut writer = Writer { machine, state };
        for &root in &roots[piece * share..roots.len().min((piece + 1) * share)] {
            writer.collect_from(root)?;
            if root != top && !ir.is(root, Traits::SYMBOL_TABLE) {
                ir.walk(root).try_for_each(|op| writer.collect_from(op))?;
            }
        }
        found.extend(state.printer.collecting.take().map(|prelude| (piece, prelude)));
        Ok(())
    };
    let (count, together) = (roots.len().div_ceil(share), machine.worth_threads());
    let mut found = Vec::from_iter(
        machine.for_each_with(count, together, start, collect, |(_, found)| found)?.into_iter().flatten(),
    );
    found.sort_by_key(|piece: &(usize, Prelude)| piece.0);
    let mut prelude = Prelude::default();
    prelude.inline_maps = options.local_scope;
    found.into_iter().for_each(|piece| prelude.merge(piece.1));
    Ok(prelude)
}

impl Writer<'_, '_> {
    #[inline]
    fn collect_from(&mut self, op: OpId) -> Res<()> {
        let (ir, record) = (self.machine.ir, self.machine.ir.op(op));
        let needs = |attr: Attr| attr.is_some() && attr.needs_prelude();
        let types = ir.results(op).map(|result| ir.ty(result));
        let mut needed = [record.attrs.get()].into_iter().chain(ir.slots(op)).chain(types).filter(|&attr| needs(attr));
        if let Some(first) = needed.next() {
            // Only the op's syntax knows the order of several, and whether a map is spelled out.
            let is_weight = matches!(first.data(), Data::DenseResource { .. });
            if is_weight && needed.next().is_none() && !ir.operands(op).any(|operand| needs(ir.ty(operand))) {
                self.state.printer.attribute(first);
            } else {
                self.write_unnamed_op(op)?;
            }
            drop(self.state.printer.take());
        }
        if self.state.options.locations && needs(record.location.get()) {
            self.state.printer.location(record.location.get());
        }
        if record.has(NESTED) {
            let arguments =
                ir.regions(op).flat_map(|region| ir.blocks_in(region)).flat_map(|block| ir.arguments(block));
            let State { printer, options, .. } = self.state;
            let attrs = arguments.flat_map(|argument| shown(ir, argument, *options));
            attrs.filter(|&attr| needs(attr)).for_each(|attr| printer.attribute(attr));
        }
        Ok(())
    }
}
