//! What the host says of an op, read once.

use super::{Codec, Format};
use crate::{Class, Function, Question, Val, ask, builtin, context};
use rewright_attrs::Attr;
use rewright_ir::{ByClass, OpKind, Res, Traits, immortal, usage};
use std::ops::Range;
use std::sync::LazyLock;

fn kept(attr: Attr) -> Attr {
    attr.retain();
    attr
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Operand,
    Result,
    Attribute,
    Region,
    Successor,
}

impl Role {
    pub const ALL: [Role; 5] = [Role::Operand, Role::Result, Role::Attribute, Role::Region, Role::Successor];

    pub fn name(self) -> &'static str {
        ["operand", "result", "attribute", "region", "successor"][self as usize]
    }

    pub fn named(name: &str) -> Res<Role> {
        Role::ALL.into_iter().find(|role| role.name() == name).map_or_else(|| usage("unknown kind of field"), Ok)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arity {
    One,
    Optional,
    Variadic,
}

pub const MAX_VARIABLES: usize = 8;
pub type Variables = [Attr; MAX_VARIABLES];

#[derive(Clone, Copy)]
pub enum TypeRule {
    Any,
    Fixed(Attr),
    Check(&'static Function),
    Variable(usize),
    Derived(usize, &'static Function),
}

#[derive(Default)]
pub struct BodyRule {
    pub blocks: Range<usize>,
    pub terminator: String,
    pub implicit: bool,
}

pub struct Field {
    pub name: Attr,
    pub role: Role,
    pub arity: Arity,
    /// Its position among the fields of its role, which for an attribute is its slot.
    pub index: u32,
    /// How many fields of its role before it are optional or variadic.
    pub variable_before: u32,
    pub rule: TypeRule,
    pub body: BodyRule,
}

/// A declared attribute.
pub struct Slot {
    pub name: Attr,
    pub codec: Codec,
    pub default: Attr,
    pub required: bool,
    pub check: Option<&'static Function>,
}

/// The fields of one role.
#[derive(Default)]
pub struct FieldGroup {
    pub fields: Range<usize>,
    /// How many are optional or variadic.
    pub variable: u32,
    /// The slot that holds their sizes, if they do not share evenly.
    pub segments: Option<u32>,
}

#[derive(Default)]
pub struct Hooks {
    pub parse: Option<&'static Function>,
    pub print: Option<&'static Function>,
    pub explain_syntax_error: Option<&'static Function>,
    pub result_types: Option<&'static Function>,
    pub result_name: Option<&'static Function>,
    pub argument_name: Option<&'static Function>,
    pub block_name: Option<&'static Function>,
    pub has_custom_form: Option<&'static Function>,
    /// Only that of an elementwise op.
    pub meaning: Option<&'static Function>,
    pub verify: Vec<&'static Function>,
}

pub struct OpDef {
    pub class: &'static Class,
    /// The part of it that the arena knows.
    pub kind: &'static OpKind,
    pub name: String,
    /// The length of the dialect's name, if a region of that dialect may leave it out.
    pub prefix: usize,
    pub traits: Traits,
    /// Sorted by role.
    pub fields: Vec<Field>,
    groups: [FieldGroup; 5],
    pub slots: Vec<Slot>,
    /// The fields that a constructor's positional arguments fill.
    pub positional: Vec<usize>,
    pub variables: Vec<Option<&'static Function>>,
    pub formats: Vec<Format>,
    /// The spellings of later releases.
    pub later_formats: Vec<Format>,
    pub hooks: Hooks,
    pub parents: Vec<String>,
    pub default_dialect: String,
    /// The order and form of its attributes in bytecode. Empty for the usual one.
    pub bytecode_properties: Vec<String>,
}

static DEFS: ByClass<OpDef> = ByClass::new();

impl Hooks {
    fn load(source: &Val) -> Res<Hooks> {
        let [named, verify] = source.parts()?;
        let Val::Map(named) = named else { return named.expected("a dict") };
        let hook = |name: &str| named.entries.borrow().get(&Val::from(name)).and_then(|hook| hook.function().ok());
        Ok(Hooks {
            parse: hook("parse"),
            print: hook("print"),
            explain_syntax_error: hook("explain_syntax_error"),
            result_types: hook("result_types"),
            result_name: hook("result_name"),
            argument_name: hook("argument_name"),
            block_name: hook("block_name"),
            has_custom_form: hook("has_custom_form"),
            meaning: hook("meaning"),
            verify: verify.each(Val::function)?,
        })
    }
}

impl Field {
    pub fn fixed_operand(&self) -> Option<u32> {
        (self.role == Role::Operand && self.arity == Arity::One && self.variable_before == 0).then_some(self.index)
    }

    pub fn label(&self) -> &'static str {
        self.name.as_str().unwrap_or_default()
    }
}

fn type_rule(source: &Val) -> Res<TypeRule> {
    Ok(match source {
        Val::None => TypeRule::Any,
        Val::Attr(ty) => TypeRule::Fixed(kept(*ty)),
        Val::Function(check) => TypeRule::Check(check),
        _ => match source.parts()? {
            [variable, Val::None] => TypeRule::Variable(variable.natural()? as usize),
            [variable, derive] => TypeRule::Derived(variable.natural()? as usize, derive.function()?),
        },
    })
}

impl OpDef {
    /// The definition of an op in the IR. The op "none" has an empty one.
    #[inline(always)]
    pub fn of_class(class: u32) -> &'static OpDef {
        static NOTHING: LazyLock<OpDef> = LazyLock::new(|| OpDef::empty(Class::by_id(builtin::OP), ""));
        DEFS.get(class).unwrap_or_else(|| &NOTHING)
    }

    fn empty(class: &'static Class, name: &str) -> OpDef {
        OpDef {
            class,
            kind: OpKind::of_class(0),
            name: name.into(),
            prefix: name.find('.').filter(|&dot| name.rfind('.') == Some(dot)).unwrap_or(usize::MAX),
            traits: Traits::default(),
            fields: Vec::new(),
            groups: Default::default(),
            slots: Vec::new(),
            positional: Vec::new(),
            variables: Vec::new(),
            formats: Vec::new(),
            later_formats: Vec::new(),
            hooks: Hooks::default(),
            parents: Vec::new(),
            default_dialect: String::new(),
            bytecode_properties: Vec::new(),
        }
    }

    fn publish(mut self) -> &'static OpDef {
        let slots = self.slots.iter().map(|slot| (slot.name, slot.default)).collect();
        self.kind = OpKind { class: self.class.id, name: self.name.clone(), traits: self.traits, slots }.publish();
        DEFS.set(self.class.id, self)
    }

    #[inline]
    pub fn load(class: &'static Class) -> Res<&'static OpDef> {
        match DEFS.get(class.id) {
            Some(def) => Ok(def),
            None => OpDef::read(class, &ask(Question::Op(class))?).map(OpDef::publish),
        }
    }

    /// The definition of this name, whose dialect is loaded if need be.
    pub fn find(name: &str) -> Res<Option<&'static OpDef>> {
        if let Some(def) = context().ops.lock().get(name).filter(|_| !name.is_empty()) {
            return Ok(Some(def));
        }
        let class = ask(Question::OpNamed(name))?.optional(Val::as_class)?;
        let def = class.map(OpDef::load).transpose()?;
        context().ops.lock().extend(def.map(|def| (name.into(), def)));
        Ok(def)
    }

    pub fn require(name: &str) -> Res<&'static OpDef> {
        OpDef::find(name)?.map_or_else(|| usage(format!("no op is named '{name}'")), Ok)
    }

    /// Lets a name be defined anew.
    pub fn forget(name: &str) {
        context().ops.lock().remove(name);
    }

    /// What all ops without a definition share: they may be and do anything.
    pub fn unregistered() -> Res<&'static OpDef> {
        let mut ops = context().ops.lock();
        if let Some(def) = ops.get("") {
            return Ok(def);
        }
        let mut def = OpDef::empty(Class::define("Op", vec![builtin::OP], Some(builtin::OP))?, "");
        def.traits = Traits::UNREGISTERED | Traits::UNKNOWN | Traits::GRAPH | Traits::NO_TERMINATOR | Traits::SEALED;
        for _slot in [rewright_ir::PROPERTIES_SLOT, rewright_ir::NAME_SLOT] {
            def.add_slot("", Codec::Any(Vec::new()));
        }
        Ok(ops.entry(String::new()).or_insert(def.publish()))
    }

    fn add_slot(&mut self, name: &str, codec: Codec) -> &mut Slot {
        self.slots.push_mut(Slot { name: immortal(name), codec, default: Attr::NONE, required: false, check: None })
    }

    fn read(class: &'static Class, source: &Val) -> Res<OpDef> {
        let [name, traits, fields, positional, variables, formats, hooks, parents, dialect, equal_segments, stored] =
            source.parts()?;
        let mut def = OpDef::empty(class, name.text()?);
        let known =
            Traits::NAMES.iter().filter(|(name, _)| traits.seq().is_ok_and(|all| all.contains(&(*name).into())));
        def.traits = known.fold(Traits::default(), |all, (_, one)| all | *one);
        fields.seq()?.iter().try_for_each(|field| def.read_field(field))?;
        for (role, name) in [(Role::Operand, "operandSegmentSizes"), (Role::Result, "resultSegmentSizes")] {
            if def.group(role).variable > 1 && !equal_segments.truth()? {
                def.groups[role as usize].segments = Some(def.slots.len() as u32);
                def.add_slot(name, Codec::Ints(Attr::I32)).required = true;
            }
        }
        def.positional = positional.each(|index| Ok(index.natural()? as usize))?;
        def.variables = variables.each(|check| check.optional(Val::function))?;
        let [formats, later_formats] = formats.parts()?;
        def.formats = formats.each(Format::load)?;
        def.later_formats = later_formats.each(Format::load)?;
        def.hooks = Hooks::load(&hooks)?;
        def.parents = parents.each(|parent| parent.text().map(String::from))?;
        def.default_dialect = dialect.text()?.into();
        def.bytecode_properties = stored.each(|entry| entry.text().map(String::from))?;
        Ok(def)
    }

    fn read_field(&mut self, source: &Val) -> Res<()> {
        let [name, role, arity, rule, details] = source.parts()?;
        let role = Role::named(role.text()?)?;
        let arity = [Arity::One, Arity::Optional, Arity::Variadic][arity.natural()? as usize];
        let mut body = BodyRule::default();
        if role == Role::Attribute {
            let [name, codec, detail, default, check] = details.parts()?;
            let slot = self.add_slot(name.text()?, Codec::load(codec.text()?, &detail)?);
            slot.default = slot.codec.encode(&default).map(kept)?;
            slot.required = arity == Arity::One && !matches!(slot.codec, Codec::Unit);
            slot.check = check.optional(Val::function)?;
        } else if role == Role::Region {
            let [least, most, terminator, implicit] = details.parts()?;
            let blocks = least.natural()? as usize..most.natural()? as usize + 1;
            body = BodyRule { blocks, terminator: terminator.text()?.into(), implicit: implicit.truth()? };
        }
        let (group, position) = (&mut self.groups[role as usize], self.fields.len());
        let index = group.fields.len() as u32;
        group.fields = position - index as usize..position + 1;
        let (name, rule) = (kept(name.string()?), type_rule(&rule)?);
        self.fields.push(Field { name, role, arity, index, variable_before: group.variable, rule, body });
        group.variable += u32::from(arity != Arity::One);
        Ok(())
    }

    #[inline]
    pub fn group(&self, role: Role) -> &FieldGroup {
        &self.groups[role as usize]
    }

    #[inline]
    pub fn fields_of(&self, role: Role) -> &[Field] {
        &self.fields[self.group(role).fields.clone()]
    }

    pub fn field_named(&self, name: Attr) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    pub fn require_field(&self, name: Attr) -> Res<&Field> {
        let missing = || {
            let known: Vec<_> = self.fields.iter().map(Field::label).collect();
            let known = if known.is_empty() { "none".into() } else { known.join(", ") };
            usage(format!("'{}' has no field '{}'; it has {known}", self.name, name.as_str().unwrap_or_default()))
        };
        self.field_named(name).map_or_else(missing, Ok)
    }

    #[inline]
    pub fn slot_named(&self, name: Attr) -> Option<u32> {
        self.slots.iter().position(|slot| slot.name == name).map(|index| index as u32)
    }

    /// The slots that have fields, which are all but the segment sizes.
    pub fn visible_slots(&self) -> &[Slot] {
        &self.slots[..self.group(Role::Attribute).fields.len()]
    }
}
