//! Classes, and the lookup of their members.

use super::prims::Primitive;
use super::{Body, Frozen, Function, Question, ask, context};
use crate::Context;
use crate::schema::{Field, OpDef};
use rewright_attrs::{Attr, DialectDef};
use rewright_ir::{ByClass, CLASS_BITS, Res, usage};
use std::sync::OnceLock;
use std::sync::atomic::Ordering;

/// The classes of the VM's own values.
pub mod builtin {
    use rewright_attrs::{Attr, Data};

    macro_rules! classes {
        ($($id:ident $name:literal $(: $base:ident)?,)*) => {
            #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
            enum Ids { $($id,)* }
            $(pub const $id: u32 = Ids::$id as u32;)*
            /// Each one's name in the host, and its bases.
            pub const ALL: &[(&str, &[u32])] = &[$(($name, &[$($base)?]),)*];
        };
    }

    classes! {
        NONE "NoneType", INT "int", BOOL "bool": INT, FLOAT "float", STR "str", TUPLE "tuple", LIST "list",
        DICT "dict", SET "set", FUNCTION "function", CLASS "type", ATTRIBUTE "Attribute", TYPE "Type": ATTRIBUTE,
        STRIDED "Strided": ATTRIBUTE, AFFINE_EXPR "AffineExpr": ATTRIBUTE, AFFINE_MAP "AffineMap": ATTRIBUTE,
        AFFINE_SET "AffineSet": ATTRIBUTE, VALUE "Value", OP "Op", BLOCK "Block", REGION "Region", LANES "Lanes",
        NAME "Name", PARSER "Parser", PRINTER "Printer", FROZENSET "frozenset", MAPPING_PROXY "mappingproxy",
        RANGE "range", KEYS "dict_keys", VALUES "dict_values", ITEMS "dict_items", METHOD "method",
        GENERATOR "generator", ENUMERATE "enumerate", ZIP "zip", REVERSED "reversed", ENUM "Enum",
    }

    pub fn has(class: u32) -> bool {
        (class as usize) < ALL.len()
    }

    #[inline(always)]
    pub fn class_of(attr: Attr) -> u32 {
        match attr.data() {
            Data::IntType { .. } | Data::IndexType | Data::TensorType { .. } | Data::VectorType { .. } => TYPE,
            Data::Dialect { def, .. } => def.class,
            Data::Strided { .. } => STRIDED,
            Data::AffineMap { .. } => AFFINE_MAP,
            Data::AffineSet { .. } => AFFINE_SET,
            Data::AffineDim(_) | Data::AffineSymbol(_) | Data::AffineConstant(_) | Data::AffineBinary { .. } => {
                AFFINE_EXPR
            }
            _ if attr.is_type() => TYPE,
            _ => ATTRIBUTE,
        }
    }
}

#[repr(u8)]
pub enum Member {
    Missing,
    /// An operand field whose position is fixed.
    Operand(u32),
    Field(&'static Field),
    /// An item of a named tuple.
    Item(usize),
    /// A parameter of a dialect's type or attribute.
    Parameter(usize),
    /// A property that is a primitive.
    Reader(&'static Primitive),
    Property(&'static Function),
    Method(&'static Function),
    ClassMethod(&'static Function),
    Constant(Frozen),
}

/// A member's name.
#[derive(Clone, Copy)]
pub struct MemberName(&'static Name);

struct Name {
    index: usize,
    text: Attr,
    /// By the low bits of a class: the first such class that was asked, and its member.
    quick: [OnceLock<(u32, &'static Member)>; QUICK],
}

const QUICK: usize = 64;
const PAGE: usize = 64;
const PAGES: usize = 512;

impl MemberName {
    pub fn new(text: &str) -> MemberName {
        let (text, mut names) = (Attr::string(text), context().member_names.lock());
        let index = names.len();
        *names.entry(text).or_insert_with(|| {
            text.retain();
            MemberName(Box::leak(Box::new(Name { index, text, quick: [const { OnceLock::new() }; QUICK] })))
        })
    }

    /// Without the marks after `#`, by which the compiler gets another answer for the same name.
    pub fn as_str(self) -> &'static str {
        self.0.text.as_str().and_then(|text| text.split('#').next()).unwrap_or_default()
    }

    /// What the name stands for in a class.
    #[inline(always)]
    pub fn of(self, class: u32) -> Res<&'static Member> {
        match self.0.quick[class as usize % QUICK].get() {
            Some(&(known, member)) if known == class => Ok(member),
            _ => self.look_up(class),
        }
    }

    #[inline(never)]
    fn look_up(self, class: u32) -> Res<&'static Member> {
        let member = Class::by_id(class).member(self.0)?;
        self.0.quick[class as usize % QUICK].get_or_init(|| (class, member));
        Ok(member)
    }
}

type Page = Box<[OnceLock<Member>; PAGE]>;

pub struct Class {
    pub id: u32,
    pub name: String,
    /// Its ancestors, in the order in which members are looked for.
    pub bases: Vec<u32>,
    /// A bit for the id of each ancestor.
    lineage: Box<[u64]>,
    /// The class that the host knows it as. That is `Op` for an op without a definition.
    pub host_class: u32,
    pub dialect_def: OnceLock<&'static DialectDef>,
    members: OnceLock<Box<[OnceLock<Page>; PAGES]>>,
}

static CLASSES: ByClass<Class> = ByClass::new();

impl Class {
    /// Makes the classes of `builtin`, which must be the first.
    pub(crate) fn define_builtins(context: &Context) {
        builtin::ALL.iter().for_each(|(name, bases)| drop(Class::define_in(context, name, bases.to_vec(), None)));
    }

    pub fn define(name: &str, bases: Vec<u32>, host_class: Option<u32>) -> Res<&'static Class> {
        Class::define_in(context(), name, bases, host_class)
    }

    fn define_in(context: &Context, name: &str, bases: Vec<u32>, host_class: Option<u32>) -> Res<&'static Class> {
        let id = context.class_count.fetch_add(1, Ordering::Relaxed);
        if id >> CLASS_BITS != 0 {
            return usage("too many classes");
        }
        let mut lineage = vec![0; bases.iter().max().map_or(0, |&last| last as usize / 64 + 1)];
        bases.iter().for_each(|&base| lineage[base as usize / 64] |= 1 << (base % 64));
        let class = Class {
            id,
            name: name.into(),
            bases,
            lineage: lineage.into(),
            host_class: host_class.unwrap_or(id),
            dialect_def: OnceLock::new(),
            members: OnceLock::new(),
        };
        Ok(CLASSES.set(id, class))
    }

    #[inline(always)]
    pub fn by_id(id: u32) -> &'static Class {
        CLASSES.get(id).expect("a defined class")
    }

    #[inline]
    pub fn is_a(&self, other: u32) -> bool {
        self.id == other || self.lineage.get(other as usize / 64).is_some_and(|bits| bits >> (other % 64) & 1 != 0)
    }

    fn member(&'static self, name: &Name) -> Res<&'static Member> {
        let (page, index) = (name.index / PAGE, name.index % PAGE);
        match self.members.get().and_then(|pages| pages.get(page)?.get()?[index].get()) {
            Some(member) => Ok(member),
            None => self.find_member(name),
        }
    }

    #[cold]
    fn find_member(&'static self, name: &Name) -> Res<&'static Member> {
        // Resolved before any lock is taken: the host may be waiting for another thread that needs this member.
        let member = self.resolve(name)?;
        let pages = self.members.get_or_init(|| Box::new([const { OnceLock::new() }; PAGES]));
        let Some(page) = pages.get(name.index / PAGE) else { return usage("too many member names") };
        let page = page.get_or_init(|| Box::new([const { OnceLock::new() }; PAGE]));
        Ok(page[name.index % PAGE].get_or_init(|| member))
    }

    fn resolve(&'static self, name: &Name) -> Res<Member> {
        let [kind, content] = ask(Question::Member(self, name.text.as_str().unwrap_or_default()))?.parts()?;
        Ok(match kind.text()? {
            "field" => match OpDef::load(self)?.field_named(name.text) {
                Some(field) => field.fixed_operand().map_or(Member::Field(field), Member::Operand),
                None => Member::Missing,
            },
            "item" => Member::Item(content.natural()? as usize),
            "parameter" => Member::Parameter(content.natural()? as usize),
            "property" => match content.function()? {
                Function { body: Body::Primitive(primitive), .. } => Member::Reader(primitive),
                function => Member::Property(function),
            },
            "method" => Member::Method(content.function()?),
            "classmethod" => Member::ClassMethod(content.function()?),
            "constant" => Member::Constant(content.freeze().forever()),
            _ => Member::Missing,
        })
    }
}

/// The members that the VM asks for by itself.
pub fn core_members() -> Vec<&'static str> {
    crate::Operator::methods()
        .chain(["__new__", "__str__", "__repr__", "materialize", "normalize", "_verifiers"])
        .collect()
}
