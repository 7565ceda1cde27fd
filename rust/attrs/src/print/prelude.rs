//! What a whole file shares: aliases of maps and sets, numbers of distinct attributes, and resources.

use super::Printer;
use crate::opaque::distinct_numbers;
use crate::{Attr, Blob, Data, Resource};
use foldhash::HashSet;
use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};

const DIALECT_RESOURCES: &str = "  dialect_resources: {\n";

/// Numbers items in the order they are first met.
pub type Numbering<T> = IndexSet<T, RandomState>;

#[derive(Clone, Default)]
pub struct Prelude {
    /// Print maps and sets where they are used, without aliases.
    pub inline_maps: bool,
    maps: Numbering<Attr>,
    sets: Numbering<Attr>,
    distincts: Numbering<u64>,
    /// Each with its printed name.
    resources: IndexMap<Resource, String, RandomState>,
    taken_names: HashSet<String>,
}

impl Prelude {
    /// Appends what `other` has and this lacks.
    pub fn merge(&mut self, other: Prelude) {
        self.maps.extend(other.maps);
        self.sets.extend(other.sets);
        self.distincts.extend(other.distincts);
        other.resources.keys().for_each(|resource| _ = self.add_resource(resource));
    }

    /// Returns its number and its name. Resources from different files may share a name, and are then told apart.
    pub fn add_resource(&mut self, resource: &Resource) -> (usize, &str) {
        let entry = self.resources.entry(resource.clone());
        let number = entry.index();
        let name = entry.or_insert_with(|| {
            let mut name = resource.name().to_owned();
            while !self.taken_names.insert(name.clone()) {
                name = format!("{name}_{number}");
            }
            name
        });
        (number, name)
    }

    /// The names and the data of the resources, in the order of their numbers.
    pub fn resources(&self) -> impl Iterator<Item = (&str, Option<&Blob>)> {
        self.resources.iter().map(|(resource, name)| (&name[..], resource.data()))
    }
}

/// A name as the resource section spells it.
pub(crate) fn resource_key(name: &str) -> String {
    let mut printer = Printer::default();
    printer.word_or_string(name.as_bytes());
    String::from_utf8_lossy(&printer.out).into_owned()
}

/// `name: { ... }` around lines that are already indented. None if there are none.
pub(crate) fn resource_block(indent: usize, name: &str, entries: &[String]) -> Option<String> {
    (!entries.is_empty()).then(|| format!("{:indent$}{name}: {{\n{}\n{:indent$}}}", "", entries.join(",\n"), ""))
}

impl Printer {
    pub(super) fn map_or_alias(&mut self, attr: Attr) {
        let is_map = matches!(attr.data(), Data::AffineMap { .. });
        if let Some(collected) = &mut self.collecting {
            if is_map { &mut collected.maps } else { &mut collected.sets }.insert(attr);
        }
        let prelude = self.prelude.as_deref().filter(|prelude| !prelude.inline_maps);
        match prelude.and_then(|prelude| if is_map { &prelude.maps } else { &prelude.sets }.get_index_of(&attr)) {
            Some(number) => self.alias(if is_map { "#map" } else { "#set" }, number),
            None => self.map_or_set(attr),
        }
    }

    fn alias(&mut self, stem: &str, number: usize) {
        self.put(stem);
        if number > 0 {
            self.integer(number as i64);
        }
    }

    /// The `#map = ...` and `#set = ...` lines of the prelude.
    pub fn alias_definitions(&mut self) {
        let Some(prelude) = self.prelude.clone().filter(|prelude| !prelude.inline_maps) else { return };
        for (stem, numbering) in [("#map", &prelude.maps), ("#set", &prelude.sets)] {
            for (number, &attr) in numbering.iter().enumerate() {
                self.alias(stem, number);
                self.put(" = ");
                self.map_or_set(attr);
                self.put("\n");
            }
        }
    }

    fn distinct_number(&mut self, id: u64) {
        if let Some(collected) = &mut self.collecting {
            collected.distincts.insert(id);
        }
        let listed = self.prelude.as_ref().map(|prelude| &prelude.distincts);
        let number = match listed.and_then(|listed| listed.get_index_of(&id)) {
            _ if self.state.within_file => id as u32 as usize,
            Some(number) => number,
            None => listed.map_or(0, |listed| listed.len()) + self.state.unlisted.distincts.insert_full(id).0,
        };
        self.integer(number as i64);
    }

    /// Unknown text, with its distinct attributes numbered along with those outside it.
    pub(super) fn opaque_text(&mut self, text: &str, distinct_base: u64) {
        let mut done = 0;
        if distinct_base != 0 {
            for (digits, number) in distinct_numbers(text) {
                self.put(&text[done..digits.start]);
                self.distinct_number(distinct_base | u64::from(number));
                done = digits.end;
            }
        }
        self.put(&text[done..]);
    }

    pub(super) fn distinct(&mut self, id: u64, value: Attr) {
        self.put("distinct[");
        self.distinct_number(id);
        self.put("]<");
        if value != Attr::UNIT {
            self.attribute(value);
        }
        self.put(">");
    }

    pub(super) fn dense_resource(&mut self, resource: &Resource) {
        if let Some(collected) = &mut self.collecting {
            collected.add_resource(resource);
        }
        let listed = self.prelude.as_ref().and_then(|prelude| prelude.resources.get(resource));
        let name = listed.cloned().unwrap_or_else(|| self.state.unlisted.add_resource(resource).1.to_owned());
        self.put("dense_resource<");
        self.word_or_string(name.as_bytes());
        self.put(">");
    }

    /// A blank line and `{-# ... #-}` with the data of the resources used, then `other`, which comes from
    /// `Parser::other_resources`. Prints nothing if there is neither.
    /// A builtin resource whose string, with its `"0x` and `"`, has more than `longest` characters is left out.
    pub fn resource_section(&mut self, other: &str, longest: Option<u64>) {
        let preludes = self.prelude.as_deref().into_iter().chain([&self.state.unlisted]);
        let entries: Vec<_> = preludes
            .flat_map(Prelude::resources)
            .filter_map(|(name, data)| Some((name.to_owned(), data?.clone())))
            .filter(|(_, data)| longest.is_none_or(|longest| 2 * data.len() as u64 + 4 <= longest))
            .collect();
        if entries.is_empty() && other.is_empty() {
            return;
        }
        self.put("\n{-#\n");
        let mut other = other;
        if !entries.is_empty() {
            self.put(DIALECT_RESOURCES);
            self.put("    builtin: {");
            for (i, (name, data)) in entries.iter().enumerate() {
                self.put(if i > 0 { ",\n      " } else { "\n      " });
                self.word_or_string(name.as_bytes());
                self.put(": ");
                self.hex_string(data);
            }
            self.put("\n    }");
            if let Some(more_dialects) = other.strip_prefix(DIALECT_RESOURCES) {
                other = more_dialects;
            } else {
                self.put("\n  }");
            }
            self.put(if other.is_empty() { "" } else { ",\n" });
        }
        self.put(other);
        self.put("\n#-}\n");
    }
}
