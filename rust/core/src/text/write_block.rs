//! Prints the ops of a block, and passes the text on as it grows.

use super::writer::Writer;
use crate::fault::Res;
use crate::ir::{BlockId, OpId};
use crate::schema::Traits;
use crate::vm::Machine;
use parking_lot::{Condvar, Mutex};
use std::collections::BTreeMap;
use std::time::Duration;

/// Text is handed to the output in pieces of about this size.
const PIECE: usize = 128 << 10;

impl<'a> Machine<'a> {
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
    pub(super) fn write_block(&mut self, block: BlockId, end: OpId) -> Res<()> {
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
