//! Classes, and the lookup of their members.

use super::{Frozen, Function, Val, host};
use crate::fault::{Res, usage};
use crate::ir::CLASS_BITS;
use crate::schema::{Field, OpDef};
use foldhash::HashMap;
use parking_lot::Mutex;
use rewright_attrs::{Attr, DialectDef};
use std::sync::atomic::{AtomicPtr, AtomicU32, Ordering};
use std::sync::{LazyLock, OnceLock};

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
        NAME "Name", PARSER "Parser", PRINTER "Printer",
    }

    #[inline]
    pub fn class_of(attr: Attr) -> u32 {
        match attr.data() {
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

pub enum Member {
    Missing,
    /// An operand field whose position is fixed.
    Operand(u32),
    Field(&'static Field),
    /// An item of a named tuple.
    Item(usize),
    /// A parameter of a dialect's type or attribute.
    Parameter(usize),
    Property(&'static Function),
    Method(&'static Function),
    ClassMethod(&'static Function),
    Constant(Frozen),
}

/// A member's name, numbered so that a lookup is two array reads.
#[derive(Clone, Copy)]
pub struct MemberName {
    index: u32,
    pub text: Attr,
}

const PAGE: usize = 64;
const PAGES: usize = 512;

impl MemberName {
    pub fn new(text: &str) -> MemberName {
        static NAMES: LazyLock<Mutex<HashMap<Attr, u32>>> = LazyLock::new(Mutex::default);
        let (text, mut names) = (Attr::string(text), NAMES.lock());
        let count = names.len() as u32;
        let index = *names.entry(text).or_insert_with(|| {
            text.retain();
            count
        });
        MemberName { index, text }
    }

    pub fn as_str(self) -> &'static str {
        self.text.as_str().unwrap_or_default()
    }
}

/// A member's name at one place in the code, with what it was for the first class that came by.
pub struct Site {
    pub name: MemberName,
    first: OnceLock<(u32, &'static Member)>,
}

impl Site {
    pub fn new(name: &str) -> Box<Site> {
        Box::new(Site { name: MemberName::new(name), first: OnceLock::new() })
    }

    #[inline(always)]
    pub fn member(&self, class: u32) -> Res<&'static Member> {
        match self.first.get() {
            Some(&(known, member)) if known == class => Ok(member),
            Some(_) => Class::by_id(class).member(self.name),
            None => Class::by_id(class).member(self.name).inspect(|&member| _ = self.first.set((class, member))),
        }
    }
}

type Page = Box<[OnceLock<Member>; PAGE]>;

pub struct Class {
    pub id: u32,
    pub name: String,
    /// A bit for the id of each ancestor.
    lineage: Box<[u64]>,
    /// The class that the host knows it as. That is `Op` for an op without a definition.
    pub host_class: u32,
    pub dialect_def: OnceLock<&'static DialectDef>,
    members: OnceLock<Box<[OnceLock<Page>; PAGES]>>,
}

static CLASSES: [AtomicPtr<Class>; 1 << CLASS_BITS] = [const { AtomicPtr::new(std::ptr::null_mut()) }; 1 << CLASS_BITS];
static COUNT: AtomicU32 = AtomicU32::new(0);

impl Class {
    /// Makes the classes of `builtin`, which must be the first.
    pub fn define_builtins() -> Res<()> {
        builtin::ALL.iter().try_for_each(|(name, bases)| Class::define(name, bases.to_vec(), None).map(drop))
    }

    pub fn define(name: &str, bases: Vec<u32>, host_class: Option<u32>) -> Res<&'static Class> {
        let id = COUNT.fetch_add(1, Ordering::Relaxed);
        let Some(entry) = CLASSES.get(id as usize) else { return usage("too many kinds of op") };
        let (name, host_class) = (name.into(), host_class.unwrap_or(id));
        let mut lineage = vec![0; bases.iter().max().map_or(0, |&last| last as usize / 64 + 1)];
        bases.into_iter().for_each(|base| lineage[base as usize / 64] |= 1 << (base % 64));
        let class = Class {
            id,
            name,
            lineage: lineage.into(),
            host_class,
            dialect_def: OnceLock::new(),
            members: OnceLock::new(),
        };
        let class: &'static Class = Box::leak(Box::new(class));
        entry.store(std::ptr::from_ref(class).cast_mut(), Ordering::Release);
        Ok(class)
    }

    #[inline(always)]
    pub fn by_id(id: u32) -> &'static Class {
        // SAFETY: an entry is null, or a leaked class that is never written again.
        unsafe { CLASSES[id as usize % CLASSES.len()].load(Ordering::Acquire).as_ref() }.expect("a defined class")
    }

    #[inline]
    pub fn is_a(&self, other: u32) -> bool {
        self.id == other || self.lineage.get(other as usize / 64).is_some_and(|bits| bits >> (other % 64) & 1 != 0)
    }

    #[inline(always)]
    pub fn member(&'static self, name: MemberName) -> Res<&'static Member> {
        let (page, index) = (name.index as usize / PAGE, name.index as usize % PAGE);
        match self.members.get().and_then(|pages| pages.get(page)?.get()?[index].get()) {
            Some(member) => Ok(member),
            None => self.find_member(name),
        }
    }

    #[cold]
    fn find_member(&'static self, name: MemberName) -> Res<&'static Member> {
        // Resolved before any lock is taken: the host may be waiting for another thread that needs this member.
        let member = self.resolve(name)?;
        let pages = self.members.get_or_init(|| Box::new([const { OnceLock::new() }; PAGES]));
        let Some(page) = pages.get(name.index as usize / PAGE) else { return usage("too many member names") };
        let page = page.get_or_init(|| Box::new([const { OnceLock::new() }; PAGE]));
        Ok(page[name.index as usize % PAGE].get_or_init(|| member))
    }

    fn resolve(&'static self, name: MemberName) -> Res<Member> {
        let [kind, content] = host().ask("member", &[Val::Class(self), Val::Str(name.text)])?.parts()?;
        Ok(match kind.text()? {
            "field" => match OpDef::load(self)?.field_named(name.text) {
                Some(field) => field.fixed_operand().map_or(Member::Field(field), Member::Operand),
                None => Member::Missing,
            },
            "item" => Member::Item(content.natural()? as usize),
            "parameter" => Member::Parameter(content.natural()? as usize),
            "property" => Member::Property(content.function()?),
            "method" => Member::Method(content.function()?),
            "classmethod" => Member::ClassMethod(content.function()?),
            "constant" => Member::Constant(content.freeze().forever()),
            _ => Member::Missing,
        })
    }
}
