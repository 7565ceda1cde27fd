//! Prints the ops of a block, and passes the text on as it grows.

use crate::Writer;
use crate::state::State;
use parking_lot::{Condvar, Mutex};
use rewright_ir::{BlockId, OpId, Res, Traits};
use rewright_vm::Machine;
use std::collections::BTreeMap;
use std::time::Duration;

/// Text is handed to the output in pieces of about this size.
const PIECE: usize = 128 << 10;

impl<'a> Writer<'_, 'a> {
    fn write_run(&mut self, mut op: OpId, end: OpId) -> Res<()> {
        while op != end {
            self.state.newline(0);
            self.write_op(op)?;
            if self.state.printer.out.len() > PIECE {
                self.state.flush()?;
            }
            op = self.machine.ir.op(op).next.get();
        }
        Ok(())
    }

    /// Prints a long block in pieces on all cores. Whoever finishes the piece that is due passes it on.
    pub fn write_block(&mut self, block: BlockId, end: OpId) -> Res<()> {
        let (ir, first) = (self.machine.ir, self.machine.ir.block(block).first.get());
        let may_share =
            self.machine.worth_threads() && self.state.namer.as_ref().is_some_and(|namer| namer.named_early.is_empty());
        let mut starts = vec![first];
        if may_share {
            // A function is taken to be large, up to 512 pieces of them, and any other region to hold a dozen ops.
            let heavy = ir.ops_in(block).filter(|&op| ir.is(op, Traits::ISOLATED)).count();
            let (mut weight, per_region) = (0, 12 * usize::from(self.machine.worth_threads_in_function()));
            for op in ir.ops_in(block).take_while(|&op| op != end) {
                if weight >= 2048 {
                    starts.push(op);
                    weight = 0;
                }
                weight += if ir.is(op, Traits::ISOLATED) {
                    1 + (2048 * 512 / heavy).min(2048)
                } else {
                    1 + per_region * ir.regions(op).len()
                };
            }
        }
        if starts.len() < 3 {
            return self.write_run(first, end);
        }
        self.state.flush()?;
        let own = &mut *self.state;
        let (due, advanced) = (Mutex::new((0, BTreeMap::new(), own.output.take())), Condvar::new());
        let lead = 4 * rewright_vm::threads();
        let (options, indent, dialect, names, prelude) =
            (own.options, own.indent, own.dialect, &own.names, &own.printer.prelude);
        let start = |_: &mut Machine<'a>| {
            let mut state = State::new(options, names.clone(), prelude.clone());
            (state.indent, state.dialect) = (indent, dialect);
            state
        };
        let write_piece = |machine: &mut Machine<'a>, state: &mut Box<State>, piece: usize| {
            let last = starts.get(piece + 1).copied().unwrap_or(end);
            let written = Writer { machine, state }.write_run(starts[piece], last);
            let text = state.printer.take();
            state.printer.out.reserve(text.len().min(PIECE));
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
        let result = self.machine.for_each_with(starts.len(), true, start, write_piece, drop);
        own.output = due.into_inner().2;
        result.map(drop)
    }
}
