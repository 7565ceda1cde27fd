//! Reads a long run of functions on all cores.
//!
//! The places where functions start are guessed from the layout of the first one. A piece is kept only if the
//! serial reader arrives exactly at its start, so a wrong guess, or an error, costs time and changes nothing.

use crate::Reader;
use crate::state::{Located, State};
use rewright_ir::{BlockId, OpId, Res, Traits};
use rewright_vm::{Machine, threads};

const SMALLEST_PIECE: usize = 128 << 10;
/// More would only lengthen the search for their starts.
const PIECES_PER_THREAD: usize = 32;

struct Piece {
    start: usize,
    end: usize,
    block: BlockId,
    later: Vec<(Located, usize)>,
    has_later_spelling: bool,
}

/// The pieces of a block that were read ahead, the nearest last.
#[derive(Default)]
pub struct Ahead(Vec<Piece>);

impl<'a> Reader<'_, 'a> {
    /// Reads the next op of a block, or takes many that were read ahead.
    #[inline]
    pub fn read_next(&mut self, block: BlockId, ahead: &mut Ahead) -> Res<()> {
        let (ir, start) = (self.machine.ir, self.p().pos);
        while let Some(piece) = ahead.0.pop_if(|piece| piece.start <= start) {
            if piece.start == start && piece.end > start {
                while let Some(op) = ir.block(piece.block).first.get().some() {
                    self.machine.editor.unlink(ir, op);
                    self.machine.editor.insert(ir, op, block, OpId::NONE);
                }
                self.p().pos = piece.end;
                self.state.later.extend(piece.later);
                self.state.has_later_spelling |= piece.has_later_spelling;
                return Ok(());
            }
        }
        self.read_op(block)?;
        if self.state.may_split && ir.is(ir.block(block).last.get(), Traits::ISOLATED) {
            *ahead = self.read_ahead(start)?;
        }
        Ok(())
    }

    /// Reads on from lines that start as the op at `model` does.
    #[cold]
    fn read_ahead(&mut self, model: usize) -> Res<Ahead> {
        let state = &mut *self.state;
        state.may_split = false;
        let (text, here) = (state.p.text, state.p.pos);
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
        let (parser, dialect, depth, lenient) = (state.p.clone(), state.dialect, state.depth, state.allow_unregistered);
        let is_marked = state.has_later_spelling;
        let fresh_state = || {
            let mut state = State::new(parser.clone(), lenient);
            (state.dialect, state.depth) = (dialect, depth);
            state
        };
        let start = |machine: &mut Machine<'a>| {
            machine.allows_placeholders = true;
            (fresh_state(), Vec::new())
        };
        let read_piece =
            |machine: &mut Machine<'a>, (state, pieces): &mut (Box<State<'a>>, Vec<Piece>), index: usize| {
                let limit = starts.get(index + 1).copied().unwrap_or(text.len());
                match (Reader { machine, state }).read_piece(starts[index], limit) {
                    Ok(piece) => pieces.push(piece),
                    Err(_) => *state = fresh_state(),
                }
                // This piece may be dropped, so the next must find a later spelling by itself, and not replay it.
                if state.has_later_spelling && !is_marked {
                    *state = fresh_state();
                }
                machine.poll()
            };
        let pieces = self.machine.for_each_with(starts.len(), true, start, read_piece, |(_, pieces)| pieces);
        let mut pieces: Vec<Piece> = pieces?.into_iter().flatten().collect();
        pieces.sort_by_key(|piece| std::cmp::Reverse(piece.start));
        Ok(Ahead(pieces))
    }

    fn read_piece(&mut self, start: usize, limit: usize) -> Res<Piece> {
        let (ir, block) = (self.machine.ir, self.machine.editor.new_block(self.machine.ir));
        self.p().pos = start;
        // An op with results ends the piece, since later ops may use them.
        while self.p().pos < limit && (self.p().peek().is_ascii_alphabetic() || self.p().peek() == b'"') {
            self.read_op(block)?;
        }
        let state = &mut *self.state;
        state.values.finish()?;
        state.labels.finish(ir)?;
        Ok(Piece {
            start,
            end: state.p.pos,
            block,
            later: std::mem::take(&mut state.later),
            has_later_spelling: state.has_later_spelling,
        })
    }
}
