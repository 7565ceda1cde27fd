//! Reads a long run of functions on all cores.
//!
//! The places where functions start are guessed from the layout of the first one. A piece is kept only if the
//! serial reader arrives exactly at its start, so a wrong guess, or an error, costs time and changes nothing.

use super::reader::{Located, Reader};
use crate::fault::Res;
use crate::ir::{BlockId, OpId};
use crate::parallel::threads;
use crate::schema::Traits;
use crate::vm::Machine;

const SMALLEST_PIECE: usize = 128 << 10;
/// More would only lengthen the search for their starts.
const PIECES_PER_THREAD: usize = 32;

struct Piece {
    start: usize,
    end: usize,
    block: BlockId,
    later: Vec<(Located, usize)>,
}

/// The pieces of a block that were read ahead, the nearest last.
#[derive(Default)]
pub(super) struct Ahead(Vec<Piece>);

impl<'a> Machine<'a> {
    /// Reads the next op of a block, or takes many that were read ahead.
    #[inline]
    pub(super) fn read_next(&mut self, block: BlockId, ahead: &mut Ahead) -> Res<()> {
        let (ir, start) = (self.ir, self.p().pos);
        while let Some(piece) = ahead.0.pop_if(|piece| piece.start <= start) {
            if piece.start == start && piece.end > start {
                while let Some(op) = ir.block(piece.block).first.get().some() {
                    self.editor.unlink(ir, op);
                    self.editor.insert(ir, op, block, OpId::NONE);
                }
                self.p().pos = piece.end;
                self.r().later.extend(piece.later);
                return Ok(());
            }
        }
        self.read_op(block)?;
        if self.r().may_split && ir.is(ir.block(block).last.get(), Traits::ISOLATED) {
            *ahead = self.read_ahead(start)?;
        }
        Ok(())
    }

    /// Reads on from lines that start as the op at `model` does.
    #[cold]
    fn read_ahead(&mut self, model: usize) -> Res<Ahead> {
        let reader = self.r();
        reader.may_split = false;
        let (text, here) = (reader.p.text, reader.p.pos);
        let indent = text[..model].iter().rev().take_while(|byte| b" \t".contains(byte)).count();
        let name = text[model..].iter().take(64).take_while(|byte| !b" \t\r\n(".contains(byte)).count();
        let opening = [b"\n", &text[model - indent..model + name]].concat();
        let finder = memchr::memmem::Finder::new(&opening);
        let piece = SMALLEST_PIECE.max(text.len() / PIECES_PER_THREAD / threads());
        let following = |&start: &usize| Some(start + piece + finder.find(text.get(start + piece..)?)? + 1 + indent);
        let starts: Vec<usize> = std::iter::successors(Some(here), following).take_while(|_| threads() > 1).collect();
        if starts.len() < 2 {
            return Ok(Ahead::default());
        }
        let (parser, dialect, depth, lenient) =
            (reader.p.clone(), reader.dialect, reader.depth, reader.allow_unregistered);
        let fresh_reader = || {
            let mut reader = Reader::new(parser.clone(), lenient);
            (reader.dialect, reader.depth) = (dialect, depth);
            reader
        };
        let own_reader = self.reader.take();
        let read_piece = |machine: &mut Machine<'a>, pieces: &mut Vec<Piece>, index: usize| {
            machine.reader.get_or_insert_with(fresh_reader);
            match machine.read_piece(starts[index], starts.get(index + 1).copied().unwrap_or(text.len())) {
                Ok(piece) => pieces.push(piece),
                Err(_) => machine.reader = None,
            }
            machine.poll()
        };
        let pieces = self.for_each(starts.len(), true, |_| Vec::new(), read_piece);
        self.reader = own_reader;
        let mut pieces: Vec<Piece> = pieces?.into_iter().flatten().collect();
        pieces.sort_by_key(|piece| std::cmp::Reverse(piece.start));
        Ok(Ahead(pieces))
    }

    fn read_piece(&mut self, start: usize, limit: usize) -> Res<Piece> {
        let (ir, block) = (self.ir, self.editor.new_block(self.ir));
        self.p().pos = start;
        // An op with results ends the piece, since later ops may use them.
        while self.p().pos < limit && (self.p().peek().is_ascii_alphabetic() || self.p().peek() == b'"') {
            self.read_op(block)?;
        }
        let reader = self.r();
        reader.values.finish()?;
        reader.labels.finish(ir)?;
        Ok(Piece { start, end: reader.p.pos, block, later: std::mem::take(&mut reader.later) })
    }
}
