//! The state of reading, and the small pieces of text that need no hook.

use crate::scope::{Labels, Mention, Values, failure};
use crate::template::Templates;
use foldhash::HashMap;
use rewright_attrs::{Attr, Data, Location, Parser};
use rewright_ir::{Ir, MAX_NESTING, OpId, Res, ValueId};
use rewright_vm::schema::OpDef;
use rewright_vm::{Question, Val, ask};
use smallvec::SmallVec;

#[derive(Clone, Copy)]
pub enum Located {
    Op(OpId),
    Argument(ValueId),
}

pub struct State<'a> {
    pub p: Parser<'a>,
    pub values: Values<'a>,
    pub spare_values: Vec<Values<'a>>,
    pub labels: Labels<'a>,
    /// Definitions by their spelling and the default dialect, if that matters.
    known: HashMap<(&'a str, &'static str), &'static OpDef>,
    generic_names: HashMap<String, (&'static OpDef, Attr)>,
    pub templates: Templates<'a>,
    /// The op whose text is being read.
    pub def: &'static OpDef,
    pub dialect: &'static str,
    pub depth: usize,
    pub allow_unregistered: bool,
    /// Locations that name an alias from the end of the file.
    pub later: Vec<(Located, usize)>,
    /// Locations of region arguments, by where their names stand.
    pub argument_locations: HashMap<u32, Location>,
    pub dictionaries: HashMap<(u32, &'a [u8]), Attr>,
    pub may_split: bool,
    /// A line that is replayed was read in full before, so replay need not set this.
    pub has_later_spelling: bool,
    /// The names of values, if they are to be kept.
    pub names: Option<Vec<(Located, String)>>,
}

impl<'a> State<'a> {
    pub fn new(p: Parser<'a>, allow_unregistered: bool) -> Box<State<'a>> {
        Box::new(State {
            p,
            values: Values::default(),
            spare_values: Vec::new(),
            labels: Labels::default(),
            known: HashMap::default(),
            generic_names: HashMap::default(),
            templates: Templates::default(),
            def: OpDef::of_class(0),
            dialect: "builtin",
            depth: 0,
            allow_unregistered,
            later: Vec::new(),
            argument_locations: HashMap::default(),
            dictionaries: HashMap::default(),
            may_split: false,
            has_later_spelling: false,
            names: None,
        })
    }

    pub fn descend(&mut self) -> Res<()> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            self.p.error(format!("the nesting of regions is past the limit of {}", MAX_NESTING - 2))?
        }
        Ok(())
    }

    #[inline]
    pub fn location(&mut self) -> Res<Option<Location>> {
        Ok(if self.p.peek() == b'l' && self.p.peek_word() == "loc" { Some(self.p.location()?) } else { None })
    }

    pub fn argument_location(&mut self, name_offset: u32) -> Res<()> {
        let location = self.location()?;
        location.iter().for_each(|_| self.templates.spoil());
        self.argument_locations.extend(location.map(|location| (name_offset, location)));
        Ok(())
    }

    pub fn locate(&mut self, ir: &Ir, item: Located, location: Location) {
        match (item, location) {
            (_, Location::Later(offset)) => self.later.push((item, offset)),
            (Located::Op(op), Location::Known(location)) => ir.op(op).location.set(location),
            (Located::Argument(argument), Location::Known(location)) => ir.argument_location(argument).set(location.0),
        }
    }

    /// The mention that a hook's `Name` stands for.
    pub fn mention(&mut self, name: &Val) -> Res<Mention<'a>> {
        let Val::Name(_, offset) = name else { return name.expected("an operand's name") };
        let resume = std::mem::replace(&mut self.p.pos, *offset as usize);
        let mention = Mention::read(&mut self.p);
        self.p.pos = resume;
        mention
    }

    pub fn types(&mut self) -> Res<SmallVec<[Attr; 6]>> {
        let mut types = SmallVec::new();
        loop {
            types.push(self.p.ty()?);
            if !self.p.eat(b',') {
                return Ok(types);
            }
        }
    }

    pub fn types_in_parentheses(&mut self) -> Res<SmallVec<[Attr; 6]>> {
        self.p.expect(b'(')?;
        let types = if self.p.peek() == b')' { SmallVec::new() } else { self.types()? };
        self.p.expect(b')')?;
        Ok(types)
    }

    /// What follows an arrow.
    pub fn result_types(&mut self) -> Res<SmallVec<[Attr; 6]>> {
        if self.p.peek() == b'(' { self.types_in_parentheses() } else { Ok([self.p.ty()?].into_iter().collect()) }
    }

    pub fn function_type(&mut self) -> Res<[SmallVec<[Attr; 6]>; 2]> {
        let start = self.p.pos as u32;
        if self.p.peek() != b'(' {
            return match self.p.ty()?.data() {
                Data::FunctionType { inputs, results } => Ok([inputs[..].into(), results[..].into()]),
                _ => failure(start, "expected a function type".into()),
            };
        }
        let inputs = self.types_in_parentheses()?;
        self.p.expect_token("->")?;
        Ok([inputs, self.result_types()?])
    }

    #[inline]
    pub fn custom_name(&mut self) -> Res<&'static OpDef> {
        let offset = self.p.pos as u32;
        let Some(name) = self.p.word() else { return failure(offset, "expected an operation".into()) };
        let dialect = if name.contains('.') { "" } else { self.dialect };
        let def = match self.known.get(&(name, dialect)) {
            Some(def) => def,
            _ => {
                let spellings = match dialect {
                    "" => vec![name.to_string()],
                    _ => vec![format!("{dialect}.{name}"), format!("builtin.{name}")],
                };
                let found = spellings.iter().find_map(|spelling| OpDef::find(spelling).transpose());
                found.unwrap_or_else(|| unknown_op(name, false, offset))?
            }
        };
        self.known.insert((name, dialect), def);
        Ok(def)
    }

    pub fn require(&mut self, name: &'static str) -> Res<&'static OpDef> {
        match self.known.get(&(name, "")) {
            Some(def) => Ok(def),
            None => OpDef::require(name).inspect(|def| _ = self.known.insert((name, ""), def)),
        }
    }

    /// The definition, and for an op that has none, its name.
    pub fn generic_name(&mut self) -> Res<(&'static OpDef, Attr)> {
        let offset = self.p.pos;
        let bytes = self.p.borrowed_string()?;
        let Some(name) = std::str::from_utf8(&bytes).ok().filter(|name| !name.is_empty()) else {
            return failure(offset as u32, "an op's name must be UTF-8, and not empty".into());
        };
        if let Some(&known) = self.generic_names.get(name) {
            return Ok(known);
        }
        let found = match OpDef::find(name)? {
            Some(def) => (def, Attr::NONE),
            None if self.allow_unregistered => (OpDef::unregistered()?, Attr::string(name)),
            None => return unknown_op(name, true, offset as u32),
        };
        self.generic_names.insert(name.into(), found);
        Ok(found)
    }
}

impl Mention<'_> {
    pub fn as_name(self) -> Val {
        let spelling = if self.index == 0 { self.name.into() } else { format!("{}#{}", self.name, self.index) };
        Val::Name(Attr::string(&spelling), self.offset)
    }
}

/// An operand, as a hook sees it.
pub fn read_name(p: &mut Parser) -> Res<Val> {
    Mention::read(p).map(Mention::as_name)
}

#[cold]
fn unknown_op<T>(name: &str, generic: bool, offset: u32) -> Res<T> {
    failure(offset, ask(Question::UnknownOp(name, generic))?.text()?.into())
}
