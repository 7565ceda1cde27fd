//! Ops that give the same answers to their hooks print alike but for their handles, so the first serves for the rest.

use crate::Writer;
use crate::state::State;
use rewright_ir::{BlockId, Ir, OpId, RegionId, Res, ValueId};
use rewright_vm::schema::Schema;
use rewright_vm::{Found, Handle, Handles, Outcomes, Val};
use std::rc::Rc;

/// Text is copied in pieces of one size, which needs no call.
const PIECE: usize = 32;
const MOST_PIECES: usize = 96;

/// What differs between the ops of one template. `H` stands for a handle.
#[derive(Clone, Copy)]
pub enum Hole<H> {
    None,
    Value(H),
    Label(H),
    ArgumentLocation(H),
    /// With how much further than the op it is indented.
    Newline(usize),
    /// With its further indent, and the flags of `write_region`.
    Region(H, usize, [bool; 3]),
}

struct Piece<H> {
    text: [u8; PIECE],
    length: u8,
    then: Hole<H>,
}

pub struct Recording {
    pieces: Vec<Piece<Handle>>,
    /// Where the text that is in no piece yet starts, and how many blobs come before that.
    mark: (usize, usize),
    indent: usize,
    is_spoiled: bool,
}

type Template = Rc<[Piece<u8>]>;

#[derive(Default)]
pub struct Templates {
    known: Outcomes<Template>,
    pub recording: Option<Box<Recording>>,
}

impl Recording {
    /// Ends the text so far with a hole.
    pub fn add(&mut self, out: &[u8], blobs: usize, then: Hole<Handle>) {
        let text = out.get(self.mark.0..).filter(|text| text.len() / PIECE + self.pieces.len() < MOST_PIECES);
        let Some(mut text) = text.filter(|_| blobs == self.mark.1) else { return self.is_spoiled = true };
        loop {
            let (head, rest) = text.split_at(text.len().min(PIECE));
            let then = if rest.is_empty() { then } else { Hole::None };
            self.pieces.push_mut(Piece { text: [0; PIECE], length: head.len() as u8, then }).text[..head.len()]
                .copy_from_slice(head);
            if rest.is_empty() {
                return;
            }
            text = rest;
        }
    }

    /// Goes on after a hole.
    pub fn resume(&mut self, out: &[u8], blobs: usize) {
        self.mark = (out.len(), blobs);
    }

    fn finish(self, handles: &Handles) -> Option<Template> {
        let placed = |Piece { text, length, then }: Piece<Handle>| {
            let then = match then {
                Hole::None => Hole::None,
                Hole::Value(value) => Hole::Value(handles.position(value)?),
                Hole::Label(block) => Hole::Label(handles.position(block)?),
                Hole::ArgumentLocation(value) => Hole::ArgumentLocation(handles.position(value)?),
                Hole::Newline(indent) => Hole::Newline(indent.checked_sub(self.indent)?),
                Hole::Region(region, indent, flags) => {
                    Hole::Region(handles.position(region)?, indent.checked_sub(self.indent)?, flags)
                }
            };
            Some(Piece { text, length, then })
        };
        if self.is_spoiled { None } else { self.pieces.into_iter().map(placed).collect() }
    }
}

impl State {
    /// Writes what differs between the ops of a template.
    #[inline(always)]
    pub fn in_hole(&mut self, hole: Hole<Handle>, write: impl FnOnce(&mut State)) {
        let Some(mut recording) = self.templates.recording.take() else { return write(self) };
        recording.add(&self.printer.out, self.printer.blob_count(), hole);
        write(self);
        recording.resume(&self.printer.out, self.printer.blob_count());
        self.templates.recording = Some(recording);
    }

    /// Anything but a region.
    #[inline(always)]
    fn write_piece(&mut self, ir: &Ir, piece: &Piece<u8>, handles: &Handles) {
        let out = &mut self.printer.out;
        let end = out.len() + usize::from(piece.length);
        out.extend_from_slice(&piece.text);
        out.truncate(end);
        match piece.then {
            Hole::None | Hole::Region(..) => {}
            Hole::Value(value) => self.names.write_use(out, ir, ValueId(handles.id(value))),
            Hole::Label(block) => self.label(ir, BlockId(handles.id(block))),
            Hole::ArgumentLocation(value) => self.argument_location(ir, ValueId(handles.id(value))),
            Hole::Newline(indent) => self.newline(indent),
        }
    }
}

impl Writer<'_, '_> {
    /// Writes an op without the names of its results.
    #[inline]
    pub fn write_unnamed_op(&mut self, op: OpId) -> Res<()> {
        let (ir, state) = (self.machine.ir, &mut *self.state);
        // The default dialect decides whether the op's name has its prefix.
        let salt = state.is_at_home(ir.def(op)).into();
        match state.templates.known.find(self.machine, op, salt, &Val::None) {
            Found::Known(..) if state.is_collecting => Ok(()),
            Found::Known(template, handles) => {
                let (template, handles) = (template.clone(), handles.clone());
                self.write_template(&template, &handles)
            }
            Found::Open => self.spell_op(op),
            Found::New => self.write_and_record(op),
        }
    }

    #[inline(always)]
    fn write_template(&mut self, template: &Template, handles: &Handles) -> Res<()> {
        for piece in template.iter() {
            self.state.write_piece(self.machine.ir, piece, handles);
            if let Hole::Region(region, indent, [arguments, terminator, generic]) = piece.then {
                self.state.indent += indent;
                self.write_region(RegionId(handles.id(region)), arguments, terminator, generic)?;
                self.state.indent -= indent;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn write_and_record(&mut self, op: OpId) -> Res<()> {
        let State { printer, templates, indent, .. } = &mut *self.state;
        let mark = (printer.out.len(), printer.blob_count());
        templates.recording =
            Some(Box::new(Recording { pieces: Vec::new(), mark, indent: *indent, is_spoiled: false }));
        let result = self.spell_op(op);
        self.state.in_hole(Hole::None, |_| ());
        let Templates { known, recording } = &mut self.state.templates;
        let recording = recording.take().filter(|_| result.is_ok());
        known.learn(self.machine, |trail| recording.filter(|_| !trail.is_spoiled)?.finish(&trail.handles));
        result
    }

    /// Writes a region, whose ops have templates of their own.
    pub fn write_region(&mut self, region: RegionId, arguments: bool, terminator: bool, generic: bool) -> Res<()> {
        let Some(mut recording) = self.state.templates.recording.take() else {
            return self.spell_region(region, arguments, terminator, generic);
        };
        let (hole, trail) = (
            Hole::Region(Handle::Region(region), self.state.indent, [arguments, terminator, generic]),
            self.machine.trail.take(),
        );
        recording.add(&self.state.printer.out, self.state.printer.blob_count(), hole);
        let result = self.spell_region(region, arguments, terminator, generic);
        recording.resume(&self.state.printer.out, self.state.printer.blob_count());
        (self.state.templates.recording, self.machine.trail) = (Some(recording), trail);
        result
    }

    /// The printer's own methods read what the op has itself. Of any other op, that is not noted.
    pub fn note_use_of(&mut self, op: OpId) {
        if self.machine.trail.as_ref().is_some_and(|trail| trail.handles.position(Handle::Op(op)) != Some(0)) {
            self.machine.spoil_trail();
        }
    }
}
