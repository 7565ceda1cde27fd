//! Answers the core's questions from a pack.

use crate::format::{ClassEntry, Contents, DialectEntry, FunctionEntry, Token, parsed};
use foldhash::HashMap;
use num_bigint::BigInt;
use rewright_attrs::{Attr, DialectDef};
use rewright_ir::{Cause, Fault, Res, immortal};
use rewright_vm::{Body, Class, Function, Host, Machine, Question, Signature, Val, builtin};
use serde::Deserialize;
use std::sync::{OnceLock, RwLock};

pub struct Pack {
    contents: Contents<'static>,
    strings: Vec<OnceLock<Attr>>,
    attrs: Vec<OnceLock<Option<Attr>>>,
    classes: Vec<OnceLock<Option<&'static Class>>>,
    class_entries: Vec<OnceLock<Option<Box<ClassEntry<'static>>>>>,
    functions: Vec<OnceLock<Option<&'static Function>>>,
    dialects: Vec<OnceLock<Option<()>>>,
    /// By the ids that the core gave them: the position of each class, and the code of each function.
    class_places: RwLock<HashMap<u32, u32>>,
    codes: RwLock<HashMap<u32, &'static [u8]>>,
}

fn decoded<'p, T: Deserialize<'p>>(bytes: &'p [u8]) -> Option<T> {
    postcard::from_bytes(bytes).ok()
}

fn blanks<T>(count: usize) -> Vec<OnceLock<T>> {
    std::iter::repeat_with(OnceLock::new).take(count).collect()
}

fn place_of<T>(sorted: &[(&str, T)], name: &str) -> Option<usize> {
    sorted.binary_search_by_key(&name, |entry| entry.0).ok()
}

impl Pack {
    pub fn open(bytes: &'static [u8]) -> Option<Pack> {
        let contents: Contents = decoded(bytes)?;
        Some(Pack {
            strings: blanks(contents.strings.len()),
            attrs: blanks(contents.strings.len()),
            classes: blanks(contents.classes.len()),
            class_entries: blanks(contents.classes.len()),
            functions: blanks(contents.functions.len()),
            dialects: blanks(contents.dialects.len()),
            class_places: RwLock::default(),
            codes: RwLock::default(),
            contents,
        })
    }

    fn text(&self, place: u32) -> Option<&'static str> {
        str::from_utf8(self.contents.strings.get(place as usize)?).ok()
    }

    fn string(&self, place: u32) -> Option<Attr> {
        let text = self.text(place)?;
        Some(*self.strings[place as usize].get_or_init(|| immortal(text)))
    }

    fn attr(&self, place: u32) -> Option<Attr> {
        let text = self.text(place)?;
        *self.attrs[place as usize].get_or_init(|| parsed(text).inspect(|attr| attr.retain()))
    }

    fn class_entry(&self, place: u32) -> Option<&ClassEntry<'static>> {
        let bytes = self.contents.classes.get(place as usize)?;
        self.class_entries[place as usize].get_or_init(|| decoded(bytes)).as_deref()
    }

    /// A class, without what its dialect adds to it.
    fn bare_class(&self, place: u32) -> Option<&'static Class> {
        if builtin::has(place) {
            return Some(Class::by_id(place));
        }
        *self.classes.get(place as usize)?.get_or_init(|| {
            let entry = self.class_entry(place)?;
            let bases = entry.bases.iter().map(|&base| Some(self.bare_class(base)?.id)).collect::<Option<_>>()?;
            let class = Class::define(entry.name, bases, None).ok()?;
            self.class_places.write().ok()?.insert(class.id, place);
            Some(class)
        })
    }

    fn class(&self, place: u32) -> Option<&'static Class> {
        if !builtin::has(place)
            && let dialect = self.class_entry(place)?.dialect
            && !dialect.is_empty()
        {
            self.load_dialect(dialect)?;
        }
        self.bare_class(place)
    }

    fn entry_of(&self, class: &Class) -> Option<&ClassEntry<'static>> {
        let id = class.host_class;
        self.class_entry(if builtin::has(id) { id } else { *self.class_places.read().ok()?.get(&id)? })
    }

    fn load_dialect(&self, name: &str) -> Option<()> {
        let Some(place) = place_of(&self.contents.dialects, name) else { return Some(()) };
        *self.dialects[place].get_or_init(|| {
            for DialectEntry { name, is_type, class, syntax } in decoded::<Vec<_>>(self.contents.dialects[place].1)? {
                let class = self.bare_class(class)?;
                let def = rewright_attrs::register(DialectDef { name, is_type, class: class.id, syntax });
                if !builtin::has(class.id) {
                    class.dialect_def.get_or_init(|| def);
                }
            }
            Some(())
        })
    }

    fn function(&self, place: u32) -> Option<&'static Function> {
        *self.functions.get(place as usize)?.get_or_init(|| {
            let entry: FunctionEntry = decoded(self.contents.functions[place as usize])?;
            let parameter = |&(name, default): &(u32, Option<&[u8]>)| match default {
                Some(default) => Some((self.string(name)?, Some(self.value(default)?.freeze()))),
                None => Some((self.string(name)?, None)),
            };
            let parameters = entry.parameters.iter().map(parameter).collect::<Option<_>>()?;
            let FunctionEntry { positional, variadic, keywords, .. } = entry;
            let (name, signature) = (self.text(entry.name)?, Signature { parameters, positional, variadic, keywords });
            if entry.is_primitive {
                return Function::primitive(name, signature);
            }
            let function = Function::define(
                name.into(),
                self.text(entry.file)?.into(),
                signature,
                Body::Staged(Default::default()),
            );
            self.codes.write().ok()?.insert(function.id, entry.code);
            Some(function)
        })
    }

    fn value(&self, mut bytes: &[u8]) -> Option<Val> {
        let mut stack: Vec<Val> = Vec::with_capacity(bytes.len().min(64));
        while !bytes.is_empty() {
            let token;
            (token, bytes) = postcard::take_from_bytes(bytes).ok()?;
            let start = |count: usize| stack.len().checked_sub(count);
            let value = match token {
                Token::None => Val::None,
                Token::Bool(truth) => truth.into(),
                Token::Int(number) => number.into(),
                Token::Big(digits) => BigInt::from_signed_bytes_le(digits).into(),
                Token::Float(number) => number.into(),
                Token::Str(place) => Val::Str(self.string(place)?),
                Token::Attr(place) => Val::Attr(self.attr(place)?),
                Token::Function(place) => self.function(place)?.into(),
                Token::Class(place) => self.class(place)?.into(),
                Token::Seq(class, count) => {
                    Val::collected(self.bare_class(class)?.id, stack.drain(start(count as usize)?..))
                }
                Token::Object(class, count) => {
                    Val::object(self.bare_class(class)?.id, stack.drain(start(count as usize)?..))
                }
                Token::Map(class, count) => {
                    let mut items = stack.drain(start(2 * count as usize)?..);
                    Val::mapping(self.bare_class(class)?.id, std::iter::from_fn(|| items.next().zip(items.next())))
                }
            };
            stack.push(value);
        }
        stack.pop()
    }

    fn member(&self, class: &Class, name: &str) -> Option<Val> {
        let (name, mut entry) =
            (self.contents.member_names.binary_search(&name.as_bytes()).ok()? as u32, self.entry_of(class)?);
        loop {
            if let Ok(found) = entry.members.binary_search_by_key(&name, |member| member.0) {
                return self.value(entry.members[found].1);
            }
            let Some(&base) = entry.bases.first() else { return Some(Val::tuple(["missing".into(), Val::None])) };
            entry = self.class_entry(base)?;
        }
    }

    fn recorded(&self, question: Question) -> Option<Val> {
        let Contents { ops, passes, encodings, .. } = &self.contents;
        match question {
            Question::Code(function) => {
                let code = *self.codes.read().ok()?.get(&function.id)?;
                self.value(code)
            }
            Question::Member(class, name) => self.member(class, name),
            Question::OpNamed(name) => {
                place_of(ops, name).map_or(Some(Val::None), |op| self.class(ops[op].1).map(Val::from))
            }
            Question::Op(class) => self.value(self.entry_of(class)?.op),
            Question::Dialect(name) => self.load_dialect(name).map(Val::from),
            Question::Encodings(name) => self.value(encodings[place_of(encodings, name)?].1),
            Question::CanonicalRules(class) => self.value(self.entry_of(class)?.canonical_rules),
            Question::Analysis(class) => self.value(self.entry_of(class)?.analysis),
            Question::Pass(name) => place_of(passes, name).map_or(Some(Val::None), |pass| self.value(passes[pass].1)),
            Question::PassNames => Some(Val::tuple(passes.iter().map(|pass| pass.0))),
            Question::UnknownOp(..) => None,
        }
    }
}

fn needs_host() -> Fault {
    Fault::new(Cause::NeedsHost, "")
}

impl Host for Pack {
    fn answer(&self, question: Question) -> Res<Val> {
        self.recorded(question).ok_or_else(needs_host)
    }

    fn call(&self, _: &mut Machine, _: &'static Function, _: &[Val]) -> Res<Val> {
        Err(needs_host())
    }

    fn poll(&self) -> Res<()> {
        Ok(())
    }
}
