//! Most lines of a large file differ only in their names. Such a line is read once in full; for the others it is enough
//! to find the names. An op with one region in its text is known by its first line and its last.

use crate::Reader;
use crate::blueprint::{Blueprint, Values};
use crate::line::Line;
use crate::scope::Mention;
use hashbrown::HashTable;
use rewright_attrs::Attr;
use rewright_ir::{BlockId, OpId, Origin, RegionId, Res, ValueId, caches_are_on};
use rewright_vm::Access;
use rewright_vm::schema::OpDef;
use smallvec::SmallVec;
use std::cell::RefCell;
use std::rc::Rc;

const CAPACITY: usize = 1 << 13;
const MOST_ENDINGS: usize = 16;

/// Names of the line, by their position, each with its type. A block has none.
type Typed = Box<[(usize, Attr)]>;

enum Template {
    /// A line that must be read in full each time.
    None,
    Whole(Typed, Box<Blueprint>),
    Opening(Rc<Opening>),
}

/// The first line of an op whose region follows.
struct Opening {
    def: &'static OpDef,
    operands: Typed,
    arguments: Typed,
    endings: RefCell<Vec<Ending>>,
}

/// A last line's key, which of the op's regions was in the text, and the op.
type Ending = (Box<[u64]>, usize, Blueprint);

/// What the full reader has done for an op whose line has no template yet.
pub struct Recording<'a> {
    line: Line<'a>,
    /// Where the names stand that were read as names, and not in a string or a comment.
    mentioned: Vec<u32>,
    /// Where each operand or successor stands, and its value or label.
    resolved: Vec<(u32, ValueId)>,
    region: Option<TextRegion>,
    pub is_spoiled: bool,
}

/// A region that was read from the text.
pub struct TextRegion {
    pub region: RegionId,
    pub is_custom: bool,
    /// The op whose text it is in.
    pub def: &'static OpDef,
    pub arguments: Vec<(u32, Attr)>,
    /// Where its braces stand.
    pub braces: [usize; 2],
}

#[derive(Default)]
pub struct Templates<'a> {
    table: HashTable<(u64, Box<[u64]>, Template)>,
    line: Line<'a>,
    pub recording: Option<Box<Recording<'a>>>,
    /// A region that was read for a template whose last line did not fit, and where its braces stand.
    pub read_ahead: Option<(RegionId, [usize; 2])>,
    /// Whether lines are worth searching for a location, which is left out of their templates.
    pub expects_locations: bool,
}

impl Templates<'_> {
    #[inline]
    pub fn note_mention(&mut self, offset: u32) {
        self.recording.iter_mut().for_each(|recording| recording.mentioned.push(offset));
    }

    #[inline]
    pub fn note_resolved(&mut self, offset: u32, value: ValueId) {
        self.recording.iter_mut().for_each(|recording| recording.resolved.push((offset, value)));
    }

    #[inline]
    pub fn spoil(&mut self) {
        self.recording.iter_mut().for_each(|recording| recording.is_spoiled = true);
    }
}

impl Recording<'_> {
    pub fn note_region(&mut self, region: TextRegion) {
        self.is_spoiled |= self.region.is_some() || self.line.opening != Some(region.braces[0]);
        self.region = Some(region);
    }

    /// The names at these places. None if one is not in the line.
    fn typed(&self, places: impl Iterator<Item = (u32, Attr)>) -> Option<Typed> {
        let names = self.line.names();
        places.map(|(offset, ty)| Some((names.iter().position(|name| name.offset == offset)?, ty))).collect()
    }

    fn has_all_names(&self) -> bool {
        let arguments = self.region.iter().flat_map(|region| &region.arguments).map(|argument| argument.0);
        let read: Vec<u32> = self.resolved.iter().map(|resolved| resolved.0).chain(arguments).collect();
        self.line.names().iter().all(|name| read.contains(&name.offset) || self.mentioned.contains(&name.offset))
    }
}

impl<'a> Reader<'_, 'a> {
    #[inline(always)]
    fn scan(&mut self, start: usize) -> Option<()> {
        let Templates { line, expects_locations, .. } = &mut self.state.templates;
        line.scan(&self.state.p, start, self.state.dialect, *expects_locations)
    }

    /// Reads an op without the names of its results, and without its location.
    #[inline(always)]
    pub fn read_line(&mut self, block: BlockId) -> Res<OpId> {
        self.machine.tick()?;
        let start = self.state.p.pos;
        if !caches_are_on() || self.scan(start).is_none() {
            return self.read_unnamed_op(block);
        }
        let (ir, state, editor) = self.reading();
        let Templates { table, line, .. } = &mut state.templates;
        match table.find_mut(line.hash, |known| *known.1 == *line.key()).map(|known| &mut known.2) {
            Some(Template::Whole(names, blueprint)) => {
                let mut values = Values::new();
                for &(name, ty) in names.iter() {
                    values.push(match line.names()[name] {
                        name if ty.is_none() => ir.block(state.labels.named(ir, editor, name)).label.get(),
                        name => state.values.resolve(ir, editor, name, ty)?,
                    });
                }
                let outer =
                    std::mem::replace(&mut editor.origin, Origin { offset: start as u32, location: Attr::NONE });
                let op = blueprint.build(ir, editor, &mut values, block);
                (editor.origin, state.p.pos) = (outer, line.end);
                Ok(op)
            }
            Some(Template::Opening(opening)) => {
                let opening = opening.clone();
                self.read_from_opening(&opening, block)
            }
            Some(Template::None) => self.read_unnamed_op(block),
            None => self.read_and_record(block),
        }
    }

    #[inline(never)]
    fn read_from_opening(&mut self, opening: &Opening, block: BlockId) -> Res<OpId> {
        let (ir, start, line) = (self.machine.ir, self.state.p.pos, &self.state.templates.line);
        let defined =
            |&(name, ty): &(usize, Attr)| self.state.values.get(line.names()[name]).filter(|&value| ir.ty(value) == ty);
        let (Some(mut values), Some(open)) =
            (opening.operands.iter().map(defined).collect::<Option<Values>>(), line.opening)
        else {
            return self.read_unnamed_op(block);
        };
        let arguments: SmallVec<[(Mention<'a>, Attr); 4]> =
            opening.arguments.iter().map(|&(name, ty)| (line.names()[name], ty)).collect();
        let mut ahead = None;
        let op = self.within_op(opening.def, Attr::NONE, start as u32, |reader| {
            reader.state.p.pos = open;
            let (region, braces) = reader.read_braces(&arguments, true)?;
            let (is_key, mut endings) = (reader.scan(braces[1]).is_some(), opening.endings.borrow_mut());
            let (ir, state, editor) = reader.reading();
            let line = &state.templates.line;
            let Some((_, position, blueprint)) = endings.iter_mut().find(|ending| is_key && *ending.0 == *line.key())
            else {
                ahead = Some((region, braces));
                return Ok(OpId::NONE);
            };
            blueprint.fill(*position, region);
            let op = blueprint.build(ir, editor, &mut values, block);
            state.p.pos = line.end;
            reader.add_implicit_terminators(op, 0).map(|()| op)
        })?;
        if ahead.is_none() {
            return Ok(op);
        }
        (self.state.p.pos, self.state.templates.read_ahead) = (start, ahead);
        let is_worth_it = opening.endings.borrow().len() < MOST_ENDINGS && self.scan(start).is_some();
        let op = if is_worth_it { self.read_and_record(block) } else { self.read_unnamed_op(block) };
        self.state.templates.read_ahead = None;
        op
    }

    #[inline(never)]
    fn read_and_record(&mut self, block: BlockId) -> Res<OpId> {
        let (ir, line) = (self.machine.ir, self.state.templates.line.clone());
        let recording =
            Recording { line, mentioned: Vec::new(), resolved: Vec::new(), region: None, is_spoiled: false };
        (self.state.templates.recording, self.machine.accessed) = (Some(Box::new(recording)), Access::PURE);
        let (last, op) = (ir.block(block).last.get(), self.read_unnamed_op(block));
        let (recording, op) = (self.state.templates.recording.take(), op?);
        let Some(mut recording) = recording else { return Ok(op) };
        recording.is_spoiled |=
            ir.op(op).previous.get() != last || ir.block(block).last.get() != op || ir.op(op).location.get().is_some();
        let template = self.template(op, &recording).unwrap_or(Template::None);
        let (table, line) = (&mut self.state.templates.table, &recording.line);
        if table.len() == CAPACITY {
            table.clear();
        }
        match (table.find_mut(line.hash, |known| *known.1 == *line.key()).map(|known| &mut known.2), template) {
            (None, template) => {
                table.insert_unique(line.hash, (line.hash, line.key().into(), template), |known| known.0);
            }
            (Some(Template::Opening(known)), Template::Opening(new)) if known.operands == new.operands => {
                known.endings.borrow_mut().append(&mut new.endings.borrow_mut())
            }
            _ => {}
        }
        Ok(op)
    }

    fn template(&mut self, op: OpId, recording: &Recording) -> Option<Template> {
        let (ir, accessed) = (self.machine.ir, self.machine.accessed);
        // A hook may look into what it has built itself, but not into a region of the text or a successor.
        let is_all_built = recording.region.is_none() && recording.resolved.iter().all(|name| ir.ty(name.1).is_some());
        let allowed = if is_all_built { Access::OWN | Access::INSIDE | Access::BUILDS } else { Access::OWN };
        (!recording.is_spoiled && recording.has_all_names() && accessed.is_within(allowed)).then_some(())?;
        let names = recording.typed(recording.resolved.iter().map(|&(offset, value)| (offset, ir.ty(value))))?;
        let mut values: Values = recording.resolved.iter().map(|resolved| resolved.1).collect();
        let Some(text) = &recording.region else {
            (recording.line.opening.is_none() && self.state.p.pos == recording.line.end).then_some(())?;
            let blueprint = Blueprint::of(ir, op, &mut values, RegionId::NONE, &mut |op| self.machine.signature(op))?;
            return Some(Template::Whole(names, blueprint.into()));
        };
        // The op has taken the blocks of the region that was read.
        let position = ir.regions(op).position(|region| ir.region(region).first.get().is_some())?;
        let blueprint =
            Blueprint::of(ir, op, &mut values, ir.regions(op).nth(position)?, &mut |op| self.machine.signature(op))?;
        let is_taken = ir.region(text.region).first.get().is_none() && text.is_custom;
        self.scan(text.braces[1])
            .filter(|()| is_taken && !blueprint.has_bodies() && names.iter().all(|name| name.1.is_some()))?;
        let ending = &self.state.templates.line;
        (ending.names().is_empty() && ending.opening.is_none() && ending.end == self.state.p.pos).then_some(())?;
        Some(Template::Opening(Rc::new(Opening {
            def: text.def,
            operands: names,
            arguments: recording.typed(text.arguments.iter().copied())?,
            endings: vec![(ending.key().into(), position, blueprint)].into(),
        })))
    }
}
