//! Names of values that come from their locations. Any name can occur, so each is checked against all that are taken.

use crate::names::identifier;
use foldhash::{HashMap, HashSet};
use rewright_attrs::{Attr, Data};
use rewright_vm::Val;

/// For each word that has clashed, the next suffix to try; and the word behind each name with a suffix.
#[derive(Default)]
pub struct Spelled {
    suffixes: HashMap<Attr, u32>,
    stems: HashMap<Attr, (Attr, u32)>,
}

impl Spelled {
    #[cold]
    pub fn free_name(&mut self, word: Attr, taken: &HashSet<Attr>) -> Attr {
        if !taken.contains(&word) {
            return word;
        }
        let suffix = self.suffixes.entry(word).or_default();
        let before = *suffix;
        loop {
            let name = Attr::string(&format!("{}_{suffix}", word.as_str().unwrap_or_default()));
            *suffix += 1;
            if !taken.contains(&name) {
                self.stems.insert(name, (word, before));
                return name;
            }
        }
    }

    /// Frees the suffixes of a region's names, so that no name depends on what a thread has printed before.
    pub fn forget(&mut self, names: &[Attr]) {
        self.suffixes.extend(names.iter().rev().filter_map(|name| self.stems.remove(name)));
    }
}

fn legal(word: &str) -> Val {
    (!word.is_empty()).then(|| identifier(word)).into()
}

/// The name in a location, or one for each of `count` values if it lists as many.
#[cold]
pub fn words_of(location: Attr, count: usize) -> Option<Val> {
    match location.is_some().then(|| location.data())? {
        Data::NameLoc { name, .. } => {
            let name = name.as_str().filter(|name| !name.is_empty())?;
            let is_list = count > 1 && name.split(',').count() == count;
            Some(if is_list { Val::tuple(name.split(',').map(legal)) } else { legal(name.trim_end_matches(',')) })
        }
        Data::CallSiteLoc { callee, .. } => words_of(*callee, count),
        _ => None,
    }
}
