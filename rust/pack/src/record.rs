//! Makes a pack, by asking the host all that can be reached from its catalog.

use crate::format::{ClassEntry, Contents, DialectEntry, EXPRESSION, FunctionEntry, Token, encoded, parsed};
use foldhash::{HashMap, HashSet};
use rewright_attrs::{Attr, Data};
use rewright_ir::Res;
use rewright_vm::{Body, Class, Function, Question, Val, ask, builtin};
use std::collections::{BTreeMap, BTreeSet};

/// Where recording starts.
pub struct Catalog<'c> {
    pub ops: Vec<&'static str>,
    pub passes: Vec<&'static str>,
    /// A class that all analyses derive from.
    pub analysis: &'static Class,
    /// The members that the core asks for by itself.
    pub core_members: Vec<&'static str>,
    /// The names that may stand for something on an instance of a class. Any other is missing.
    pub members_of: &'c dyn Fn(&'static Class) -> Res<Vec<&'static str>>,
}

struct RecordedClass {
    class: &'static Class,
    /// The names that it may have, and that nothing has mentioned yet.
    unasked: Option<Vec<&'static str>>,
    members: BTreeMap<&'static str, Vec<u8>>,
    answers: [Vec<u8>; 3],
}

#[derive(Default)]
struct Recorder {
    strings: Vec<String>,
    string_places: HashMap<String, u32>,
    classes: Vec<RecordedClass>,
    class_places: HashMap<u32, u32>,
    functions: Vec<&'static Function>,
    function_places: HashMap<u32, u32>,
}

/// The contents of a pack.
pub fn record(catalog: &Catalog) -> Res<Vec<u8>> {
    let mut recorder = Recorder::default();
    (0..builtin::ALL.len() as u32).for_each(|id| _ = recorder.class(Class::by_id(id)));
    catalog.core_members.iter().for_each(|name| _ = recorder.string(name));
    let mut ops = BTreeMap::new();
    for &name in &catalog.ops {
        ops.insert(name, recorder.class(ask(Question::OpNamed(name))?.as_class()?));
    }
    let passes: BTreeMap<_, _> =
        catalog.passes.iter().map(|&name| (name, recorder.answer(Question::Pass(name)))).collect();
    let op_dialects: BTreeSet<&str> = catalog.ops.iter().map(|name| dialect_of(name)).collect();
    let encodings: Vec<_> =
        op_dialects.into_iter().map(|name| (name, recorder.answer(Question::Encodings(name)))).collect();
    let mut dialects: BTreeMap<&str, Vec<DialectEntry>> = BTreeMap::new();
    for def in rewright_attrs::dialect_defs() {
        let (name, class) = (def.name.clone(), recorder.class(Class::by_id(def.class)));
        let entry = DialectEntry { name, is_type: def.is_type, class, syntax: def.syntax.clone() };
        dialects.entry(dialect_of(&def.name)).or_default().push(entry);
    }
    let (op_classes, mut functions) = (ops.values().copied().collect(), Vec::new());
    // Code mentions members, whose functions mention more.
    loop {
        let known = (recorder.strings.len(), recorder.classes.len());
        (0..known.1).try_for_each(|place| recorder.visit_class(place, catalog, &op_classes))?;
        while let Some(&function) = recorder.functions.get(functions.len()) {
            functions.push(recorder.function_entry(function));
        }
        if known == (recorder.strings.len(), recorder.classes.len()) {
            break;
        }
    }
    let names: BTreeSet<&str> =
        recorder.strings.iter().map(String::as_str).filter(|name| is_identifier(name)).collect();
    let member_names = Vec::from_iter(names);
    let classes: Vec<_> = recorder.classes.iter().map(|class| recorder.class_entry(class, &member_names)).collect();
    let dialects: Vec<_> = dialects.iter().map(|(&name, entries)| (name, encoded(entries))).collect();
    Ok(encoded(&Contents {
        strings: recorder.strings.iter().map(String::as_bytes).collect(),
        classes: classes.iter().map(Vec::as_slice).collect(),
        functions: functions.iter().map(Vec::as_slice).collect(),
        ops: ops.into_iter().collect(),
        passes: passes.iter().map(|(&name, answer)| (name, &answer[..])).collect(),
        dialects: dialects.iter().map(|(name, entries)| (*name, &entries[..])).collect(),
        member_names: member_names.iter().map(|name| name.as_bytes()).collect(),
        encodings: encodings.iter().map(|(name, answer)| (*name, &answer[..])).collect(),
    }))
}

fn dialect_of(name: &str) -> &str {
    name.split('.').next().unwrap_or_default()
}

fn is_identifier(name: &str) -> bool {
    name.trim_end_matches("#more").chars().all(|c| c.is_alphanumeric() || c == '_')
}

/// A text that reads back as this very attribute.
fn spelling(attr: Attr) -> Option<String> {
    let text = match builtin::class_of(attr) {
        builtin::AFFINE_EXPR => {
            format!("{EXPRESSION}{}", Attr::new(Data::AffineMap { dims: 16, symbols: 16, results: [attr].into() }))
        }
        _ => attr.to_string(),
    };
    (parsed(&text) == Some(attr)).then_some(text)
}

impl Recorder {
    fn string(&mut self, text: &str) -> u32 {
        if let Some(&place) = self.string_places.get(text) {
            return place;
        }
        self.strings.push(text.into());
        *self.string_places.entry(text.into()).or_insert(self.strings.len() as u32 - 1)
    }

    fn class(&mut self, class: &'static Class) -> u32 {
        if let Some(&place) = self.class_places.get(&class.id) {
            return place;
        }
        class.bases.iter().for_each(|&base| _ = self.class(Class::by_id(base)));
        self.classes.push(RecordedClass {
            class,
            unasked: None,
            members: BTreeMap::new(),
            answers: Default::default(),
        });
        *self.class_places.entry(class.id).or_insert(self.classes.len() as u32 - 1)
    }

    fn function(&mut self, function: &'static Function) -> u32 {
        *self.function_places.entry(function.id).or_insert_with(|| {
            self.functions.push(function);
            self.functions.len() as u32 - 1
        })
    }

    /// None for a value that only the host can hold.
    fn tokens(&mut self, value: &Val, out: &mut Vec<u8>) -> Option<()> {
        let digits;
        let token = match value {
            Val::None => Token::None,
            Val::Bool(truth) => Token::Bool(*truth),
            Val::Int(number) => Token::Int(*number),
            Val::Big(number) => {
                digits = number.to_signed_bytes_le();
                Token::Big(&digits)
            }
            Val::Float(number) => Token::Float(*number),
            Val::Str(text) => Token::Str(self.string(text.as_str()?)),
            Val::Attr(attr) => Token::Attr(self.string(&spelling(*attr)?)),
            Val::Function(function) => Token::Function(self.function(function)),
            Val::Class(class) => Token::Class(self.class(class)),
            Val::Seq(seq) | Val::Object(seq) => {
                let items = seq.items.borrow();
                items.iter().try_for_each(|item| self.tokens(item, out))?;
                let kind = if matches!(value, Val::Seq(_)) { Token::Seq } else { Token::Object };
                kind(self.class(Class::by_id(seq.class)), items.len() as u32)
            }
            Val::Map(map) => {
                let entries = map.entries.borrow();
                entries.iter().flat_map(|(key, value)| [key, value]).try_for_each(|item| self.tokens(item, out))?;
                Token::Map(self.class(Class::by_id(map.class)), entries.len() as u32)
            }
            _ => return None,
        };
        out.extend(encoded(&token));
        Some(())
    }

    fn value(&mut self, value: &Val) -> Vec<u8> {
        let mut out = Vec::new();
        self.tokens(value, &mut out).map_or(Vec::new(), |()| out)
    }

    /// The host reports a mistake better than a pack could, so that is left to it.
    fn answer(&mut self, question: Question) -> Vec<u8> {
        ask(question).map_or(Vec::new(), |answer| self.value(&answer))
    }

    fn visit_class(&mut self, place: usize, catalog: &Catalog, ops: &HashSet<u32>) -> Res<()> {
        let class = self.classes[place].class;
        let unasked = match self.classes[place].unasked.take() {
            Some(unasked) => unasked,
            None => {
                let is_op = ops.contains(&(place as u32));
                let questions = [
                    is_op.then_some(Question::Op(class)),
                    (is_op || class.id == builtin::OP).then_some(Question::CanonicalRules(class)),
                    class.is_a(catalog.analysis.id).then_some(Question::Analysis(class)),
                ];
                self.classes[place].answers =
                    questions.map(|asked| asked.map_or(Vec::new(), |asked| self.answer(asked)));
                (catalog.members_of)(class)?
            }
        };
        let (mentioned, unasked) = unasked.into_iter().partition(|&name| self.string_places.contains_key(name));
        self.classes[place].unasked = Some(unasked);
        for name in mentioned {
            let answer = self.answer(Question::Member(class, name));
            self.classes[place].members.insert(name, answer);
        }
        Ok(())
    }

    fn function_entry(&mut self, function: &'static Function) -> Vec<u8> {
        let (signature, is_primitive) = (&function.signature, matches!(function.body, Body::Primitive(_)));
        let parameters: Vec<(u32, Option<Vec<u8>>)> = (signature.parameters.iter())
            .map(|(name, default)| {
                (
                    self.string(name.as_str().unwrap_or_default()),
                    default.as_ref().map(|value| self.value(&value.thaw())),
                )
            })
            .collect();
        let code = if is_primitive { Vec::new() } else { self.answer(Question::Code(function)) };
        encoded(&FunctionEntry {
            name: self.string(&function.name),
            file: self.string(&function.file),
            is_primitive,
            parameters: parameters.iter().map(|(name, default)| (*name, default.as_deref())).collect(),
            positional: signature.positional,
            variadic: signature.variadic,
            keywords: signature.keywords,
            code: &code,
        })
    }

    /// The members that a class's entry must hold, since its first base gives something else.
    fn own_members<'r>(&'r self, recorded: &'r RecordedClass) -> impl Iterator<Item = (&'static str, &'r [u8])> {
        let first_base = recorded.class.bases.first().map(|base| &self.classes[self.class_places[base] as usize]);
        let inherited = move |name: &str| first_base.and_then(|base| base.members.get(name));
        recorded
            .members
            .iter()
            .filter(move |&(name, answer)| inherited(name) != Some(answer))
            .map(|(&name, answer)| (name, &answer[..]))
    }

    fn class_entry(&self, recorded: &RecordedClass, names: &[&str]) -> Vec<u8> {
        let RecordedClass { class, answers: [op, canonical_rules, analysis], .. } = recorded;
        let place = |(name, answer)| Some((names.binary_search(&name).ok()? as u32, answer));
        encoded(&ClassEntry {
            name: &class.name,
            bases: class.bases.iter().map(|base| self.class_places[base]).collect(),
            members: self.own_members(recorded).filter_map(place).collect(),
            op,
            canonical_rules,
            analysis,
            dialect: class.dialect_def.get().map_or("", |def| dialect_of(&def.name)),
        })
    }
}
