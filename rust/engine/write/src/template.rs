//! Ops of one signature print alike but for their operands, so the text of the first serves for the rest.

use crate::Writer;
use rewright_ir::{Ir, Memo, NESTED, OpId, Res, ValueId};
use rewright_vm::Seen;

const LONGEST_LINE: usize = 512;
/// Text is copied in pieces of one size, which needs no call.
const PIECE: usize = 32;

struct Piece {
    text: [u8; PIECE],
    length: u8,
    /// The operand whose name follows.
    operand: Option<u8>,
}

struct Template {
    /// The default dialect where it was made, which decides whether the op's name has a prefix.
    dialect: &'static str,
    /// Whether it is only for operands that all differ and have no siblings, since its hook compared them.
    needs_distinct: bool,
    pieces: Vec<Piece>,
}

impl Template {
    fn fits(&self, ir: &Ir, op: OpId) -> bool {
        !self.needs_distinct || !(has_repeats(ir, op) || has_siblings(ir, op))
    }

    fn add(&mut self, mut text: &[u8], operand: Option<u8>) {
        loop {
            let (head, rest) = text.split_at(text.len().min(PIECE));
            let mut piece =
                Piece { text: [0; PIECE], length: head.len() as u8, operand: operand.filter(|_| rest.is_empty()) };
            piece.text[..head.len()].copy_from_slice(head);
            self.pieces.push(piece);
            if rest.is_empty() {
                return;
            }
            text = rest;
        }
    }
}

#[derive(Default)]
pub struct Templates {
    /// None for a signature whose text depends on more than that.
    known: Memo<Option<Template>>,
    /// While a template is made: each value that was written, and where its name starts and ends.
    pub written: Option<Vec<(ValueId, usize, usize)>>,
}

fn has_repeats(ir: &Ir, op: OpId) -> bool {
    let earlier = |index| ir.operands(op).take(index).chain(ir.results(op));
    ir.operands(op).enumerate().any(|(index, value)| earlier(index).any(|other| other == value))
}

fn has_siblings(ir: &Ir, op: OpId) -> bool {
    ir.operands(op).any(|value| ir.results(ir.definer(value)).len() > 1)
}

impl Writer<'_, '_> {
    /// Whether the op prints as an earlier one of its signature did.
    pub(crate) fn has_template(&mut self, op: OpId) -> bool {
        let known = self.state.templates.known.get(self.machine.signature(op));
        matches!(known, Some(Some(template)) if template.fits(self.machine.ir, op))
    }

    /// Writes an op without the names of its results.
    #[inline]
    pub fn write_unnamed_op(&mut self, op: OpId) -> Res<()> {
        let ir = self.machine.ir;
        if ir.op(op).has(NESTED) || self.state.templates.written.is_some() {
            return self.spell_op(op);
        }
        let (signature, w) = (self.machine.signature(op), &mut *self.state);
        match w.templates.known.get(signature) {
            Some(Some(template)) if !template.fits(ir, op) => self.spell_op(op),
            Some(Some(template)) if std::ptr::eq(template.dialect, w.dialect) || template.dialect == w.dialect => {
                let out = &mut w.printer.out;
                for piece in &template.pieces {
                    let end = out.len() + usize::from(piece.length);
                    out.extend_from_slice(&piece.text);
                    out.truncate(end);
                    if let Some(operand) = piece.operand {
                        w.names.write_use(out, ir, ir.operand(op, operand.into()));
                    }
                }
                Ok(())
            }
            Some(None) => self.spell_op(op),
            _ => self.write_and_record(op, signature),
        }
    }

    #[inline(never)]
    fn write_and_record(&mut self, op: OpId, signature: u32) -> Res<()> {
        let (ir, w) = (self.machine.ir, &mut *self.state);
        let position = |value| ir.operands(op).position(|operand| operand == value);
        // A name could stand for either of two equal operands.
        if ir.operands(op).len() > 16 || signature == 0 || has_repeats(ir, op) {
            return self.spell_op(op);
        }
        let (start, blobs) = (w.printer.out.len(), w.printer.blob_count());
        w.templates.written = Some(Vec::new());
        let earlier = self.machine.watch();
        self.spell_op(op)?;
        let (seen, w) = (self.machine.end_watch(earlier), &mut *self.state);
        let (written, out) = (w.templates.written.take().unwrap_or_default(), &w.printer.out);
        if seen != Seen::NOTHING && has_siblings(ir, op) {
            return Ok(());
        }
        let make = || {
            let (mut template, mut done) =
                (Template { dialect: w.dialect, needs_distinct: seen != Seen::NOTHING, pieces: Vec::new() }, start);
            for &(value, from, to) in &written {
                template.add(&out[done..from], Some(position(value)? as u8));
                done = to;
            }
            template.add(&out[done..], None);
            Some(template)
        };
        let is_line = out.get(start..).is_some_and(|line| line.len() <= LONGEST_LINE && !line.contains(&b'\n'));
        let template =
            if seen.is_within(Seen::IDENTITY) && is_line && w.printer.blob_count() == blobs { make() } else { None };
        w.templates.known.set(signature, template);
        Ok(())
    }
}
