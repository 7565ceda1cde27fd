//! Ops of one signature print alike but for their operands, so the text of the first serves for the rest.

use crate::fault::Res;
use crate::ir::{NESTED, OpId, ValueId};
use crate::schema::SignatureMemo;
use crate::vm::Machine;

const LONGEST_LINE: usize = 512;

struct Template {
    text: Box<[u8]>,
    /// Where each name goes in the text, and which operand it is.
    holes: Box<[(usize, u32)]>,
}

#[derive(Default)]
pub(super) struct Templates {
    /// None for a signature whose text depends on more than that.
    known: SignatureMemo<Option<Template>>,
    /// While a template is made: each value that was written, and where its name starts and ends.
    pub written: Option<Vec<(ValueId, usize, usize)>>,
}

impl Machine<'_> {
    /// Writes what `write` would write of the op.
    #[inline]
    pub(super) fn write_by_template(&mut self, op: OpId, write: fn(&mut Self, OpId) -> Res<()>) -> Res<()> {
        let (ir, w) = (self.ir, self.w());
        if ir.op(op).has(NESTED) {
            return write(self, op);
        }
        match w.templates.known.get(ir, op) {
            Some(Some(template)) => {
                let (out, mut done) = (&mut w.printer.out, 0);
                for &(position, operand) in &template.holes {
                    out.extend_from_slice(&template.text[done..position]);
                    w.names.write_use(out, ir, ir.operand(op, operand));
                    done = position;
                }
                out.extend_from_slice(&template.text[done..]);
                Ok(())
            }
            Some(None) => write(self, op),
            None => self.write_and_record(op, write),
        }
    }

    #[inline(never)]
    fn write_and_record(&mut self, op: OpId, write: fn(&mut Self, OpId) -> Res<()>) -> Res<()> {
        let (ir, w) = (self.ir, self.w());
        let position = |value| ir.operands(op).position(|operand| operand == value);
        // A name could stand for either of two equal operands.
        if ir.operands(op).len() > 16
            || ir.operands(op).enumerate().any(|(index, value)| position(value) != Some(index))
        {
            return write(self, op);
        }
        let (start, blobs) = (w.printer.out.len(), w.printer.blob_count());
        w.templates.written = Some(Vec::new());
        self.saw_context = false;
        write(self, op)?;
        let (is_local, w) = (!self.saw_context, self.w());
        let (written, out) = (w.templates.written.take().unwrap_or_default(), &w.printer.out);
        let make = || {
            let (mut text, mut holes, mut done) = (Vec::new(), Vec::new(), start);
            for &(value, from, to) in &written {
                text.extend_from_slice(&out[done..from]);
                holes.push((text.len(), position(value)? as u32));
                done = to;
            }
            text.extend_from_slice(&out[done..]);
            Some(Template { text: text.into(), holes: holes.into() })
        };
        let is_line = out.get(start..).is_some_and(|line| line.len() <= LONGEST_LINE && !line.contains(&b'\n'));
        let template = if is_local && is_line && w.printer.blob_count() == blobs { make() } else { None };
        w.templates.known.set(ir, op, template);
        Ok(())
    }
}
