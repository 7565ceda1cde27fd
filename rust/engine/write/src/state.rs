//! The state of printing, and the small pieces of text that need no hook.

use crate::names::{Namer, Names};
use crate::template::{Hole, Templates};
use rewright_attrs::{Attr, Prelude, Printer, Text};
use rewright_ir::{BlockId, Ir, OpId, Origin, ValueId};
use rewright_vm::Handle;
use rewright_vm::schema::OpDef;
use std::io::{self, Write};
use std::sync::Arc;

#[derive(Clone, Copy, Default)]
pub struct PrintOptions {
    pub generic: bool,
    pub locations: bool,
    pub local_scope: bool,
    pub elide: Option<u64>,
    /// Constants of more elements are one hexadecimal string. None leaves that to the printer.
    pub most_listed: Option<u64>,
    /// Resources whose strings are longer are left out.
    pub longest_resource: Option<u64>,
    /// Whether a value is called by the name in its location.
    pub names_from_locations: bool,
    /// Whether the op that a module holds is written in its place.
    pub only_body: bool,
    /// Whether each value's id and name stand between two `MARK`s, on the line that defines it.
    pub marked: bool,
}

pub const MARK: char = '\0';

pub enum Output {
    Memory(Vec<u8>),
    Stream(Box<dyn Write + Send>),
}

impl Output {
    pub fn put(&mut self, text: &Text) -> io::Result<()> {
        match self {
            Output::Memory(bytes) => text.write_to(bytes),
            Output::Stream(stream) => text.write_to(stream),
        }
    }
}

pub struct State {
    pub printer: Printer,
    pub options: PrintOptions,
    pub names: Arc<Names>,
    pub templates: Templates,
    pub namer: Option<Box<Namer>>,
    /// None while the text is only gathered.
    pub output: Option<Output>,
    pub indent: usize,
    pub dialect: &'static str,
    /// Regions are left out while the attributes of one op are collected.
    pub is_collecting: bool,
}

impl State {
    pub fn new(options: PrintOptions, names: Arc<Names>, prelude: Option<Arc<Prelude>>) -> Box<State> {
        let (mut printer, mut namer) = (Printer::default(), Box::new(Namer::new(options)));
        printer.most_listed = options.most_listed;
        (printer.prelude, printer.elide_larger_than, namer.custom) = (prelude, options.elide, true);
        let namer = Some(namer);
        Box::new(State {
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

    #[inline(always)]
    pub fn newline(&mut self, extra: usize) {
        self.in_hole(Hole::Newline(self.indent + extra), |state| {
            let out = &mut state.printer.out;
            let end = out.len() + 1 + state.indent + extra;
            out.extend_from_slice(b"\n                               ");
            out.resize(end, b' ');
        });
    }

    #[inline]
    pub fn value(&mut self, ir: &Ir, value: ValueId) {
        self.in_hole(Hole::Value(Handle::Value(value)), |state| {
            state.names.write_use(&mut state.printer.out, ir, value)
        });
    }

    pub fn label(&mut self, ir: &Ir, block: BlockId) {
        let label = ir.block(block).label.get();
        self.in_hole(Hole::Label(Handle::Block(block)), |state| {
            _ = state.names.write(&mut state.printer.out, b'^', label)
        });
    }

    /// Whether the op's name goes without its prefix here.
    #[inline(always)]
    pub fn is_at_home(&self, def: &OpDef) -> bool {
        self.dialect.len() == def.prefix && def.name.starts_with(self.dialect)
    }

    #[inline]
    pub fn each<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut State, T)) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.text(", ");
            }
            write(self, item);
        }
    }

    pub fn affine_expr(&mut self, ir: &Ir, expr: Attr, dims: &[ValueId], symbols: &[ValueId]) {
        let (names, recording, blobs) = (&self.names, &mut self.templates.recording, self.printer.blob_count());
        self.printer.affine_expr_with(expr, &mut |out, is_symbol, position| {
            let (values, open, close) = if is_symbol { (symbols, "symbol(", ")") } else { (dims, "", "") };
            out.extend_from_slice(open.as_bytes());
            let value = values.get(position as usize).copied().unwrap_or_default();
            recording.iter_mut().for_each(|recording| recording.add(out, blobs, Hole::Value(Handle::Value(value))));
            names.write_use(out, ir, value);
            recording.iter_mut().for_each(|recording| recording.resume(out, blobs));
            out.extend_from_slice(close.as_bytes());
        });
    }

    #[inline(always)]
    pub fn location(&mut self, ir: &Ir, origin: Origin) {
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
        self.in_hole(Hole::ArgumentLocation(Handle::Value(argument)), |state| state.location(ir, origin));
    }

    #[inline(always)]
    pub fn result_names(&mut self, ir: &Ir, op: OpId) {
        let record = ir.op(op);
        let (mut next, end) = (record.results.get(), record.results.get() + record.result_count.get());
        while next < end {
            let first = ValueId(next);
            next += 1;
            if self.names.write(&mut self.printer.out, b'%', first) {
                next += (next..end).take_while(|&other| self.names.is_same(first, ValueId(other))).count() as u32;
                self.byte(b':');
                self.printer.integer((next - first.0).into());
            }
            if next < end { self.text(", ") } else { self.text(" = ") }
        }
    }

    #[cold]
    pub fn mark(&mut self, ir: &Ir, values: impl Iterator<Item = ValueId>) {
        for value in values {
            self.text(&format!("{MARK}{} ", value.0));
            self.value(ir, value);
            self.byte(MARK as u8);
        }
    }

    pub fn block_header(&mut self, ir: &Ir, block: BlockId) {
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
        let mut predecessors: smallvec::SmallVec<[BlockId; 4]> =
            ir.users(ir.block(block).label.get()).map(|op| ir.op(op).block.get()).collect();
        predecessors.sort_by_key(|&block| self.names.number(ir.block(block).label.get()));
        match predecessors.len() {
            0 if ir.block(block).previous.get().is_none() => {}
            0 => self.text("  // no predecessors"),
            1 => self.text("  // pred: "),
            count => {
                self.text("  // ");
                self.printer.integer(count as i64);
                self.text(" preds: ");
            }
        }
        self.each(predecessors, |w, block| w.label(ir, block));
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.output.as_mut().map_or(Ok(()), |output| output.put(&self.printer.take()))
    }
}
