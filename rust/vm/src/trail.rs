//! Notes what staged code asks about the module, and what it is told.
//!
//! Staged code is a function of those answers. It cannot look at an id, so it does the same for any op that gives the
//! same answers, with its handles renamed. A handle is therefore noted by the order in which it was first met.

use crate::prims::Primitive;
use crate::schema::Field;
use crate::{Access, Frozen, Machine, Val, context};
use rewright_ir::{BlockId, Ir, OpId, RegionId, Res, ValueId};
use smallvec::SmallVec;

/// Code that asks more is not remembered.
const MOST_HANDLES: usize = 64;
const MOST_QUESTIONS: usize = 96;
const MOST_WORDS: usize = 64;

/// These tell no more than the second does, so they share one question.
const DERIVED: [(&str, &str); 3] =
    [("Value.match", "Value.op"), ("Value.splat", "Value.literal"), ("Value.constant", "Value.literal")];

#[derive(Clone, Copy, PartialEq)]
pub enum Handle {
    Value(ValueId),
    Op(OpId),
    Block(BlockId),
    Region(RegionId),
}

impl Handle {
    #[inline(always)]
    fn of(value: &Val) -> Option<Handle> {
        Some(match *value {
            Val::Value(value) => Handle::Value(value),
            Val::Op(op) => Handle::Op(op),
            Val::Block(block) => Handle::Block(block),
            Val::Region(region) => Handle::Region(region),
            _ => return None,
        })
    }

    /// As one word, so that a search compares it in one step.
    #[inline(always)]
    fn packed(self) -> u64 {
        match self {
            Handle::Value(ValueId(id)) => id.into(),
            Handle::Op(OpId(id)) => 1 << 32 | u64::from(id),
            Handle::Block(BlockId(id)) => 2 << 32 | u64::from(id),
            Handle::Region(RegionId(id)) => 3 << 32 | u64::from(id),
        }
    }
}

/// The handles that were met, in order.
#[derive(Clone, Default)]
pub struct Handles(SmallVec<[u64; 32]>);

impl Handles {
    #[inline(always)]
    pub fn position(&self, handle: Handle) -> Option<u8> {
        let packed = handle.packed();
        self.0.iter().position(|&known| known == packed).map(|position| position as u8)
    }

    /// The id of one, whose kind the caller knows.
    #[inline(always)]
    pub fn id(&self, position: u8) -> u32 {
        self.0[usize::from(position)] as u32
    }

    #[inline(always)]
    fn get(&self, position: u8) -> Val {
        match self.0[usize::from(position)] >> 32 {
            0 => ValueId(self.id(position)).into(),
            1 => OpId(self.id(position)).into(),
            2 => BlockId(self.id(position)).into(),
            _ => RegionId(self.id(position)).into(),
        }
    }

    /// Starts with the op and what it has itself. Returns what its signature does not tell of those: which are the
    /// same, and which regions are empty. None if that does not fit a word.
    #[inline(always)]
    pub(crate) fn start(&mut self, ir: &Ir, op: OpId) -> Option<u64> {
        let mut pattern = 1u64;
        self.0.clear();
        self.0.push(Handle::Op(op).packed());
        ir.results(op).for_each(|result| self.0.push(Handle::Value(result).packed()));
        for operand in ir.operands(op) {
            self.add_own(Handle::Value(operand), &mut pattern)?;
        }
        if ir.op(op).has(rewright_ir::NESTED) {
            for block in ir.successors(op) {
                self.add_own(Handle::Block(block), &mut pattern)?;
            }
            for region in ir.regions(op) {
                self.0.push(Handle::Region(region).packed());
                pattern = pattern.checked_mul(2)? | u64::from(ir.region(region).first.get().is_none());
            }
        }
        (self.0.len() <= MOST_HANDLES).then_some(pattern)
    }

    #[inline(always)]
    fn add_own(&mut self, handle: Handle, pattern: &mut u64) -> Option<()> {
        if self.0.len() >= MOST_HANDLES {
            return None;
        } else if let Some(earlier) = self.position(handle) {
            *pattern = pattern.checked_mul(1 << 12)? | (self.0.len() as u64) << 6 | u64::from(earlier);
        }
        self.0.push(handle.packed());
        Some(())
    }

    /// Adds an answer to `words`, and its new handles to the known ones. None if it is too large, or of an odd kind.
    #[inline(always)]
    pub(crate) fn spell(&mut self, ir: &Ir, answer: &Val, words: &mut Words) -> Option<()> {
        let tagged = |tag: u64, content: u32| u64::from(content) << 8 | tag;
        let word = match *answer {
            Val::None => 0,
            Val::Bool(truth) => tagged(1, truth.into()),
            Val::Attr(attr) => tagged(2, attr.0),
            Val::Str(text) => tagged(3, text.0),
            Val::Value(value) => self.meet(Handle::Value(value), tagged(4, ir.ty(value).0))?,
            Val::Op(op) => self.meet(Handle::Op(op), tagged(5, ir.op(op).class()))?,
            Val::Block(block) => self.meet(Handle::Block(block), 6)?,
            Val::Region(region) => self.meet(Handle::Region(region), 7)?,
            _ => return self.spell_longer(ir, answer, words),
        };
        words.push(word);
        Some(())
    }

    #[inline(always)]
    fn meet(&mut self, handle: Handle, if_new: u64) -> Option<u64> {
        if let Some(position) = self.position(handle) {
            return Some(u64::from(position) << 8 | 8);
        }
        self.0.push(handle.packed());
        (self.0.len() <= MOST_HANDLES).then_some(if_new)
    }

    fn spell_longer(&mut self, ir: &Ir, answer: &Val, words: &mut Words) -> Option<()> {
        match answer {
            Val::Int(number) => words.extend([9, *number as u64]),
            Val::Float(number) => words.extend([10, number.to_bits()]),
            Val::Seq(seq) => {
                let items = seq.items.borrow();
                words.push((u64::from(seq.class) << 32 | items.len() as u64) << 8 | 11);
                (words.len() + items.len() <= MOST_WORDS).then_some(())?;
                items.iter().try_for_each(|item| self.spell(ir, item, words))?;
            }
            _ => return None,
        }
        Some(())
    }
}

pub(crate) type Words = SmallVec<[u64; 8]>;

#[derive(Clone)]
pub(crate) enum Argument {
    Handle(u8),
    Constant(Frozen),
}

/// One question. Its subject is a handle.
#[derive(Clone)]
pub(crate) enum Query {
    Primitive(&'static Primitive, u8, Box<[Argument]>),
    Field(&'static Field, u8),
    Operand(u32, u8),
}

impl Query {
    fn is_repeat_of(&self, earlier: &Query) -> bool {
        match (self, earlier) {
            (Query::Primitive(a, first, more), Query::Primitive(b, second, _)) => {
                a.name == b.name && first == second && more.is_empty()
            }
            (Query::Field(a, first), Query::Field(b, second)) => std::ptr::eq(*a, *b) && first == second,
            (Query::Operand(a, first), Query::Operand(b, second)) => (a, first) == (b, second),
            _ => false,
        }
    }

    #[inline(always)]
    pub(crate) fn ask(&self, machine: &mut Machine, handles: &Handles) -> Res<Val> {
        match *self {
            Query::Primitive(primitive, subject, ref more) if more.is_empty() => {
                primitive.call_inlined(machine, &handles.get(subject))
            }
            Query::Primitive(primitive, subject, ref more) => {
                let given = more.iter().map(|argument| match argument {
                    Argument::Handle(position) => handles.get(*position),
                    Argument::Constant(constant) => constant.thaw(),
                });
                primitive.call(machine, &[handles.get(subject)].into_iter().chain(given).collect::<crate::Items>())
            }
            Query::Field(field, subject) => machine.get_field(OpId(handles.id(subject)), field),
            Query::Operand(index, subject) => {
                Ok(machine.ir.operands(OpId(handles.id(subject))).nth(index as usize).into())
            }
        }
    }
}

/// The questions of one run, each with its answer.
pub struct Trail {
    pub handles: Handles,
    pub(crate) start: Words,
    pub(crate) steps: Vec<(Query, Words)>,
    /// Whether the code has done something that cannot be noted. The steps before that still lead there.
    pub is_spoiled: bool,
    /// Whether the code may have got an operand, a result, a region or a successor of the op itself.
    pub has_seen_parts: bool,
}

impl Trail {
    /// Whether the code has asked nothing.
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty() && !self.is_spoiled
    }

    fn argument(&self, value: &Val) -> Option<Argument> {
        fn is_constant(value: &Val) -> bool {
            match value {
                Val::Seq(seq) => seq.items.borrow().iter().all(|item| matches!(item, Val::Class(_))),
                _ => value.is_plain(),
            }
        }
        match Handle::of(value) {
            Some(handle) => self.handles.position(handle).map(Argument::Handle),
            None => is_constant(value).then(|| Argument::Constant(value.freeze())),
        }
    }

    /// What the op has itself follows from its signature and from which of its parts are the same, so it is no step.
    fn note_own(&mut self, answer: &Val) -> Option<()> {
        self.has_seen_parts |= !answer.is_plain() || Handle::of(answer).is_some();
        Some(())
    }

    fn subject(&self, value: &Val) -> Option<u8> {
        self.handles.position(Handle::of(value)?)
    }

    fn add(&mut self, ir: &Ir, query: Query, answer: &Val) -> Option<()> {
        if !self.steps.iter().any(|(earlier, _)| query.is_repeat_of(earlier)) {
            let mut words = Words::new();
            self.handles.spell(ir, answer, &mut words).filter(|()| self.steps.len() < MOST_QUESTIONS)?;
            self.steps.push((query, words));
        }
        Some(())
    }
}

impl Machine<'_> {
    #[inline(always)]
    pub fn spoil_trail(&mut self) {
        if let Some(trail) = &mut self.trail {
            trail.is_spoiled = true;
        }
    }

    fn note(&mut self, step: impl FnOnce(&mut Self, &mut Trail) -> Option<()>) {
        if let Some(mut trail) = self.trail.take_if(|trail| !trail.is_spoiled) {
            trail.is_spoiled = step(self, &mut trail).is_none();
            self.trail = Some(trail);
        }
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn call_and_note(&mut self, primitive: &'static Primitive, arguments: &[Val]) -> Res<Val> {
        let is_read = primitive.access.is_within(Access::OWN | Access::INSIDE | Access::READS);
        if !is_read {
            self.spoil_trail();
        }
        let result = primitive.run(self, arguments);
        self.note(|machine, trail| {
            let (subject, more) = arguments.split_first()?;
            let place = trail.subject(subject)?;
            if let Some((_, source)) = DERIVED.iter().find(|derived| derived.0 == primitive.name) {
                let source = context().primitive(source)?;
                let answer = source.run(machine, &arguments[..1]).ok()?;
                return trail.add(machine.ir, Query::Primitive(source, place, [].into()), &answer);
            } else if place == 0 && primitive.access == Access::OWN {
                return trail.note_own(result.as_ref().unwrap_or(&Val::None));
            }
            let more = more.iter().map(|argument| trail.argument(argument)).collect::<Option<_>>()?;
            trail.add(machine.ir, Query::Primitive(primitive, place, more), result.as_ref().ok()?)
        });
        result
    }

    /// Notes the reading of a field. Without one, it is of the operand at this position.
    #[cold]
    pub(crate) fn note_field(&mut self, op: OpId, field: Result<&'static Field, u32>, answer: &Val) {
        self.note(|machine, trail| match trail.handles.position(Handle::Op(op))? {
            0 => trail.note_own(answer),
            place => {
                let query = field.map_or_else(|index| Query::Operand(index, place), |field| Query::Field(field, place));
                trail.add(machine.ir, query, answer)
            }
        });
    }
}
