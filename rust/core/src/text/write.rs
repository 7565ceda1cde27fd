//! Prints files, regions, blocks and ops in generic form.

use super::names::{Namer, Names};
use super::write_template::Templates;
use crate::fault::Res;
use crate::ir::{BlockId, Ir, NESTED, OpId, Origin, RegionId, ValueId};
use crate::schema::{Role, SignatureMemo, Traits};
use crate::vm::{Machine, Val};
use parking_lot::{Condvar, Mutex};
use rewright_attrs::{Attr, Prelude, Printer, Text};
use smallvec::SmallVec;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

/// Text is handed to the output in pieces of about this size.
const PIECE: usize = 128 << 10;

#[derive(Clone, Copy, Default)]
pub struct PrintOptions {
    pub generic: bool,
    pub locations: bool,
    pub local_scope: bool,
    pub elide: Option<u64>,
    /// Whether each value's id and name stand between two `MARK`s, on the line that defines it.
    pub marked: bool,
}

pub const MARK: char = '\0';

pub enum Output {
    Memory(Vec<u8>),
    Stream(Box<dyn Write + Send>),
}

impl Output {
    fn put(&mut self, text: &Text) -> io::Result<()> {
        match self {
            Output::Memory(bytes) => text.write_to(bytes),
            Output::Stream(stream) => text.write_to(stream),
        }
    }
}

pub struct Writer {
    pub printer: Printer,
    pub options: PrintOptions,
    pub(super) names: Arc<Names>,
    pub(super) templates: Templates,
    namer: Option<Box<Namer>>,
    /// None while the text is only gathered.
    output: Option<Output>,
    pub indent: usize,
    dialect: &'static str,
    /// Regions are left out while the attributes of one op are collected.
    is_collecting: bool,
}

impl Writer {
    fn new(options: PrintOptions, names: Arc<Names>, prelude: Option<Arc<Prelude>>) -> Box<Writer> {
        let (mut printer, mut namer) = (Printer::default(), Box::<Namer>::default());
        (printer.prelude, printer.elide_larger_than, namer.custom) = (prelude, options.elide, true);
        let namer = Some(namer);
        Box::new(Writer {
            printer,
            options,
            names,
            templates: Templates::default(),
            namer,
            output: None,
            indent: 0,
            dialect: "builtin",
            is_collecting: false,
        })
    }

    #[inline(always)]
    pub fn text(&mut self, text: &str) {
        self.printer.out.extend_from_slice(text.as_bytes());
    }

    #[inline(always)]
    pub fn byte(&mut self, byte: u8) {
        self.printer.out.push(byte);
    }

    #[inline]
    pub fn newline(&mut self, extra: usize) {
        self.byte(b'\n');
        let out = &mut self.printer.out;
        out.resize(out.len() + self.indent + extra, b' ');
    }

    #[inline]
    pub fn value(&mut self, ir: &Ir, value: ValueId) {
        let start = self.printer.out.len();
        self.names.write_use(&mut self.printer.out, ir, value);
        if let Some(written) = &mut self.templates.written {
            written.push((value, start, self.printer.out.len()));
        }
    }

    pub fn label(&mut self, ir: &Ir, block: BlockId) {
        self.byte(b'^');
        self.names.write(&mut self.printer.out, ir.block(block).label.get());
    }

    #[inline]
    pub fn each<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Writer, T)) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.text(", ");
            }
            write(self, item);
        }
    }

    pub fn affine_expr(&mut self, ir: &Ir, expr: Attr, dims: &[ValueId], symbols: &[ValueId]) {
        let names = &self.names;
        self.printer.affine_expr_with(expr, &mut |out, is_symbol, position| {
            let (values, open, close) = if is_symbol { (symbols, "symbol(", ")") } else { (dims, "", "") };
            out.extend_from_slice(open.as_bytes());
            names.write_use(out, ir, values.get(position as usize).copied().unwrap_or_default());
            out.extend_from_slice(close.as_bytes());
        });
    }

    fn location(&mut self, ir: &Ir, origin: Origin) {
        if self.options.locations {
            self.byte(b' ');
            self.printer.location(ir.location(origin));
        }
    }

    pub fn argument_location(&mut self, ir: &Ir, argument: ValueId) {
        let mut origin = ir.origin(ir.owner(ir.block_of(argument)));
        if ir.definer(argument).is_none() && ir.argument_location(argument).get() != 0 {
            origin.location = Attr(ir.argument_location(argument).get());
        }
        self.location(ir, origin);
    }

    #[inline]
    fn result_names(&mut self, ir: &Ir, op: OpId) {
        let mut results = ir.results(op).peekable();
        while let Some(first) = results.next() {
            self.byte(b'%');
            self.names.write(&mut self.printer.out, first);
            if self.names.is_grouped(first) {
                let others = std::iter::from_fn(|| results.next_if(|&next| self.names.is_same(first, next))).count();
                self.byte(b':');
                self.printer.integer(others as i64 + 1);
            }
            self.text(if results.peek().is_some() { ", " } else { " = " });
        }
    }

    #[cold]
    fn mark(&mut self, ir: &Ir, values: impl Iterator<Item = ValueId>) {
        for value in values {
            self.text(&format!("{MARK}{} ", value.0));
            self.value(ir, value);
            self.byte(MARK as u8);
        }
    }

    fn block_header(&mut self, ir: &Ir, block: BlockId) {
        self.newline(0);
        if self.options.marked {
            self.mark(ir, ir.arguments(block));
        }
        self.label(ir, block);
        if ir.arguments(block).len() > 0 {
            self.byte(b'(');
            self.each(ir.arguments(block), |w, argument| {
                w.value(ir, argument);
                w.text(": ");
                w.printer.attribute(ir.ty(argument));
                w.argument_location(ir, argument);
            });
            self.byte(b')');
        }
        self.byte(b':');
        let mut predecessors: Vec<BlockId> =
            ir.users(ir.block(block).label.get()).map(|op| ir.op(op).block.get()).collect();
        predecessors.sort_by_key(|&block| self.names.number(ir.block(block).label.get()));
        match predecessors.len() {
            0 if ir.block(block).previous.get().is_none() => {}
            0 => self.text("  // no predecessors"),
            1 => self.text("  // pred: "),
            count => self.text(&format!("  // {count} preds: ")),
        }
        self.each(predecessors, |w, block| w.label(ir, block));
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.as_mut().map_or(Ok(()), |output| output.put(&self.printer.take()))
    }
}

impl Names {
    #[inline]
    pub(super) fn write_use(&self, out: &mut Vec<u8>, ir: &Ir, value: ValueId) {
        out.push(b'%');
        self.write(out, value);
        if self.is_grouped(value) {
            out.push(b'#');
            let earlier = ir.results(ir.definer(value)).take_while(|&other| !self.is_same(other, value)).count();
            out.extend_from_slice(itoa::Buffer::new().format(ir.value(value).position() as usize - earlier).as_bytes());
        }
    }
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
        ir.arguments(block).for_each(|argument| note(printer, ir.ty(argument)));
        crate::deep(|| ir.ops_in(block).for_each(|inner| collect_generic(ir, inner, options, printer)));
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

impl<'a> Machine<'a> {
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

    /// Finds the affine maps and resources in the text, by printing each op that may have one.
    fn collect_prelude(&mut self, top: OpId, options: PrintOptions, names: &Arc<Names>) -> Res<Prelude> {
        if !rewright_attrs::any_needs_prelude() {
            return Ok(Prelude::default());
        }
        let ir: &'a Ir = self.ir;
        if options.generic {
            let mut printer = Printer { collecting: Some(Prelude::default()), ..Printer::default() };
            collect_generic(ir, top, options, &mut printer);
            let mut prelude = printer.collecting.take().unwrap_or_default();
            prelude.inline_maps = options.local_scope;
            return Ok(prelude);
        }
        let roots: Vec<OpId> =
            std::iter::once(top).chain(ir.walk_where(top, |op| ir.is(op, Traits::SYMBOL_TABLE))).collect();
        let share = roots.len().div_ceil(64);
        let collect = |machine: &mut Machine<'a>, found: &mut Vec<(usize, Prelude)>, piece: usize| {
            let mut writer = Writer::new(options, names.clone(), None);
            (writer.is_collecting, writer.printer.collecting) = (true, Some(Prelude::default()));
            machine.writer = Some(writer);
            let mut seen = SignatureMemo::default();
            for &root in &roots[piece * share..roots.len().min((piece + 1) * share)] {
                machine.collect_from(root, &mut seen)?;
                if root != top && !ir.is(root, Traits::SYMBOL_TABLE) {
                    ir.walk(root).try_for_each(|op| machine.collect_from(op, &mut seen))?;
                }
            }
            found.extend(machine.w().printer.collecting.take().map(|prelude| (piece, prelude)));
            Ok(())
        };
        let together = self.worth_threads();
        let mut found: Vec<_> = self
            .for_each(roots.len().div_ceil(share), together, |_| Vec::new(), collect)?
            .into_iter()
            .flatten()
            .collect();
        found.sort_by_key(|piece| piece.0);
        let mut prelude = Prelude::default();
        prelude.inline_maps = options.local_scope;
        found.into_iter().for_each(|piece| prelude.merge(piece.1));
        Ok(prelude)
    }

    #[inline]
    fn collect_from(&mut self, op: OpId, seen: &mut SignatureMemo<()>) -> Res<()> {
        let (ir, record) = (self.ir, self.ir.op(op));
        let needs = |attr: Attr| attr.is_some() && attr.needs_prelude();
        let needed =
            needs(record.attrs.get()) || ir.slots(op).any(needs) || ir.results(op).any(|result| needs(ir.ty(result)));
        if needed && seen.get(ir, op).is_none() {
            seen.set(ir, op, ());
            self.write_unnamed_op(op)?;
            drop(self.w().printer.take());
        }
        if self.w().options.locations && needs(record.location.get()) {
            self.w().printer.location(record.location.get());
        }
        if record.has(NESTED) {
            let arguments =
                ir.regions(op).flat_map(|region| ir.blocks_in(region)).flat_map(|block| ir.arguments(block));
            arguments
                .map(|argument| ir.ty(argument))
                .filter(|&ty| needs(ty))
                .for_each(|ty| self.w().printer.attribute(ty));
        }
        Ok(())
    }

    #[inline]
    fn write_op(&mut self, op: OpId) -> Res<()> {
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
        self.w().location(ir, ir.origin(op));
        Ok(())
    }

    #[inline]
    pub fn write_unnamed_op(&mut self, op: OpId) -> Res<()> {
        let (def, writer) = (self.ir.def(op), self.w());
        if writer.options.generic
            || (def.hooks.print.is_none() && def.formats.first().is_none_or(|format| format.0.is_empty()))
        {
            return self.write_by_template(op, Self::write_generic);
        }
        let is_at_home = writer.dialect.len() == def.prefix && def.name.starts_with(writer.dialect);
        writer.text(if is_at_home { &def.name[def.prefix + 1..] } else { &def.name });
        self.write_by_template(op, Self::write_custom)
    }

    fn write_custom(&mut self, op: OpId) -> Res<()> {
        let (ir, def) = (self.ir, self.ir.def(op));
        let format = def.formats.first();
        let written = match (def.hooks.print, format) {
            (Some(hook), _) => self.call(hook, &[op.into(), Val::Printer]).map(drop),
            (_, format) => self.write_elements(op, format.map_or(&[], |format| &format.0)),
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

    fn write_run(&mut self, mut op: OpId, end: OpId) -> Res<()> {
        while op != end {
            self.w().newline(0);
            self.write_op(op)?;
            if self.w().printer.out.len() > PIECE {
                self.w().flush()?;
            }
            op = self.ir.op(op).next.get();
        }
        Ok(())
    }

    /// Prints a long block in pieces on all cores. Whoever finishes the piece that is due passes it on.
    fn write_block(&mut self, block: BlockId, end: OpId) -> Res<()> {
        let (ir, first) = (self.ir, self.ir.block(block).first.get());
        let may_share =
            self.worth_threads() && self.w().namer.as_ref().is_some_and(|namer| namer.named_early.is_empty());
        let mut starts = vec![first];
        if may_share {
            // An op with regions is taken to be large, up to 512 pieces of them.
            let heavy = ir.ops_in(block).filter(|&op| ir.is(op, Traits::ISOLATED)).count();
            let mut weight = 0;
            for op in ir.ops_in(block).take_while(|&op| op != end) {
                if weight >= 2048 {
                    starts.push(op);
                    weight = 0;
                }
                weight += if ir.is(op, Traits::ISOLATED) { 1 + (2048 * 512 / heavy).min(2048) } else { 1 };
            }
        }
        if starts.len() < 3 {
            return self.write_run(first, end);
        }
        self.w().flush()?;
        let Some(mut own) = self.writer.take() else { return Ok(()) };
        let (due, advanced) = (Mutex::new((0, BTreeMap::new(), own.output.take())), Condvar::new());
        let lead = 4 * crate::parallel::threads();
        let (options, indent, dialect, names, prelude) =
            (own.options, own.indent, own.dialect, &own.names, &own.printer.prelude);
        let start = |machine: &mut Machine<'a>| {
            let writer = machine.writer.insert(Writer::new(options, names.clone(), prelude.clone()));
            (writer.indent, writer.dialect) = (indent, dialect);
        };
        let write_piece = |machine: &mut Machine<'a>, (): &mut (), piece: usize| {
            let written = machine.write_run(starts[piece], starts.get(piece + 1).copied().unwrap_or(end));
            let text = machine.w().printer.take();
            machine.w().printer.out.reserve(text.len().min(PIECE));
            let mut due = due.lock();
            let (next, waiting, output) = &mut *due;
            waiting.extend(written.is_ok().then_some((piece, text)));
            while let Some(text) = waiting.remove(next) {
                output.iter_mut().try_for_each(|output| output.put(&text))?;
                *next += 1;
            }
            advanced.notify_all();
            // A thread that is far ahead waits, so that little text is held. It gives up in case the other has failed.
            advanced.wait_while_for(&mut due, |due| piece > due.0 + lead, Duration::from_millis(100));
            written
        };
        let result = self.for_each(starts.len(), true, start, write_piece);
        own.output = due.into_inner().2;
        self.writer = Some(own);
        result.map(drop)
    }
}
