//! Reads a command line as `mlir-opt` does. Any pass is a flag too, which no general parser of arguments allows.

use crate::flags::{FLAGS, Flag, IGNORED, SPLIT_MARKER, SYNONYMS, Takes};
use crate::pipeline::{self, Step};
use crate::suggestion::ALIKE;
use crate::{Failure, Outcome, fail, suggestion};
use foldhash::HashMap;
use rewright_read::ReadOptions;
use rewright_write::PrintOptions;
use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

pub enum Value {
    On,
    Count(u64),
    Text(OsString),
    List(Vec<OsString>),
}

#[derive(Default)]
pub struct Settings {
    pub input: PathBuf,
    /// The flags that are set, by name.
    pub values: HashMap<&'static str, Value>,
    /// A pass with its options, or without a name, a pipeline. They are looked up once plugins are loaded.
    passes: Vec<(Option<String>, String)>,
}

/// A flag's name without its dashes, and what follows its `=`. None for the name of a file.
fn name_and_value(word: &OsStr) -> Option<(String, Option<OsString>)> {
    let bytes = word.as_encoded_bytes();
    let bytes = bytes.strip_prefix(b"--").or(bytes.strip_prefix(b"-"))?;
    let mut parts = bytes.splitn(2, |&byte| byte == b'=');
    let name = parts.next().filter(|name| !name.is_empty())?;
    // SAFETY: the bytes are those of an `OsStr`, cut right after an ASCII character.
    let value = parts.next().map(|value| unsafe { OsStr::from_encoded_bytes_unchecked(value) }.into());
    Some((String::from_utf8_lossy(name).into(), value))
}

const MOST_ARGUMENT_FILES: u32 = 1000;

/// The arguments that `@FILE` stands for. As in LLVM, the word stays as it is if there is no such file.
fn words_in_file(word: &OsStr) -> Outcome<Option<Vec<String>>> {
    let Some(name) = word.to_str().and_then(|word| word.strip_prefix('@')).filter(|name| Path::new(name).exists())
    else {
        return Ok(None);
    };
    // A job that is handed to Python reads its arguments again, and a pipe would be empty by then.
    if !Path::new(name).is_file() {
        return fail(format!("cannot read arguments from '{name}': it is not a regular file"));
    }
    let text = std::fs::read_to_string(name).map_err(|error| Failure::of_io(&format!("read '{name}'"), error))?;
    let words = shlex::split(&text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n"));
    words.map_or_else(|| fail(format!("the arguments in '{name}' lack a closing quote")), |words| Ok(Some(words)))
}

impl Settings {
    pub fn read(arguments: impl IntoIterator<Item = OsString>) -> Outcome<Settings> {
        let (mut words, mut settings, mut inputs) = (VecDeque::from_iter(arguments), Settings::default(), Vec::new());
        let mut files_left = MOST_ARGUMENT_FILES;
        while let Some(word) = words.pop_front() {
            if let Some(more) = words_in_file(&word)? {
                if files_left == 0 {
                    return fail(format!("'{}' leads back to itself, or to too many files", word.display()));
                }
                files_left -= 1;
                more.into_iter().rev().for_each(|word| words.push_front(word.into()));
                continue;
            }
            let Some((name, mut value)) = name_and_value(&word) else {
                if word == "--" {
                    inputs.extend(words.drain(..))
                } else {
                    inputs.push(word)
                }
                continue;
            };
            let name = SYNONYMS.iter().find(|synonym| synonym.0 == name).map_or(&*name, |synonym| synonym.1);
            let Some(flag) = FLAGS.iter().find(|flag| flag.name == name) else {
                let pass = (Some(name.into()), value.unwrap_or_default().to_string_lossy().into());
                settings.passes.extend((!IGNORED.contains(&name)).then_some(pass));
                continue;
            };
            if let (None, Some(wanted)) = (&value, flag.value_name()) {
                let Some(following) = words.pop_front() else {
                    return fail(format!("{0} needs a value, as in {0}={wanted}", word.display()));
                };
                value = Some(following);
            }
            settings.set(flag, value)?;
        }
        if let [first, second, ..] = &inputs[..] {
            let (first, second) = (first.display(), second.display());
            return fail(format!("there can be one input, not '{first}' and '{second}'; -o names the output"));
        }
        settings.input = inputs.pop().unwrap_or("-".into()).into();
        Ok(settings)
    }

    fn set(&mut self, flag: &Flag, given: Option<OsString>) -> Outcome<()> {
        let (name, is_bare, given) = (flag.name, given.is_none(), given.unwrap_or_default());
        let (text, earlier) = (given.to_string_lossy().into_owned(), self.values.remove(name));
        let mut items = if let Some(Value::List(items)) = earlier { items } else { Vec::new() };
        let switch = pipeline::truth(&text).or(is_bare.then_some(true));
        let value = match flag.takes {
            Takes::Switch => match switch {
                Some(is_on) => is_on.then_some(Value::On),
                None => return fail(format!("--{name} takes true or false, not '{text}'")),
            },
            Takes::SwitchOr(words) | Takes::OneOf(words) if words.contains(&&*text) => Some(Value::Text(given)),
            Takes::SwitchOr(_) if switch.is_some() => (switch == Some(true)).then_some(Value::On),
            Takes::SwitchOr(words) | Takes::OneOf(words) => {
                return fail(format!("--{name} takes one of {}, not '{text}'", words.join(", ")));
            }
            Takes::Limit if text == "-1" => Some(Value::Count(u64::MAX)),
            Takes::Count | Takes::Limit if !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit()) => {
                Some(Value::Count(text.parse().unwrap_or(u64::MAX).min(1 << 62)))
            }
            Takes::Count | Takes::Limit => return fail(format!("--{name} takes a count, not '{text}'")),
            Takes::Marker if text.is_empty() => Some(Value::Text(SPLIT_MARKER.into())),
            Takes::Marker | Takes::Text(_) => Some(Value::Text(given)),
            Takes::Each(_) => {
                items.push(given);
                Some(Value::List(items))
            }
            Takes::Names(_) => {
                items.extend(text.split(',').map(OsString::from));
                Some(Value::List(items))
            }
            Takes::Passes => {
                self.passes.push((None, text));
                None
            }
        };
        self.values.extend(value.map(|value| (name, value)));
        Ok(())
    }

    pub fn has(&self, flag: &str) -> bool {
        debug_assert!(FLAGS.iter().any(|known| known.name == flag));
        self.values.contains_key(flag)
    }

    pub fn count(&self, flag: &str) -> Option<u64> {
        if let Some(Value::Count(count)) = self.values.get(flag) { Some(*count) } else { None }
    }

    pub fn text(&self, flag: &str) -> Option<&OsStr> {
        if let Some(Value::Text(text)) = self.values.get(flag) { Some(text) } else { None }
    }

    pub fn output(&self) -> &Path {
        Path::new(self.text("o").unwrap_or("-".as_ref()))
    }

    pub fn emits_bytecode(&self) -> bool {
        self.has("emit-bytecode") || self.output().extension().is_some_and(|extension| extension == "mlirbc")
    }

    pub fn needs_python(&self) -> bool {
        FLAGS.iter().any(|flag| flag.needs_python && self.has(flag.name))
    }

    pub fn read_options(&self) -> ReadOptions {
        ReadOptions {
            allow_unregistered: self.has("allow-unregistered-dialect"),
            keep_names: self.has("keep-value-names"),
        }
    }

    pub fn print_options(&self) -> PrintOptions {
        PrintOptions {
            generic: self.has("mlir-print-op-generic"),
            locations: self.has("mlir-print-debuginfo"),
            local_scope: self.has("mlir-print-local-scope"),
            elide: self.count("mlir-elide-elementsattrs-if-larger"),
            most_listed: self.count("mlir-print-elementsattrs-with-hex-if-larger"),
            longest_resource: self.count("mlir-elide-resource-strings-if-larger"),
            names_from_locations: self.has("keep-value-names") || self.has("mlir-use-nameloc-as-prefix"),
            only_body: false,
            marked: false,
        }
    }

    pub fn steps(&self) -> Outcome<Vec<Step>> {
        let mut steps = Vec::new();
        for (name, text) in &self.passes {
            match name.as_deref() {
                None => steps.extend(pipeline::read(text)?),
                Some(name) => steps.push(Step::read(name, text, &[])?.map_or_else(|| no_such_flag(name), Ok)?),
            }
        }
        Ok(steps)
    }
}

fn no_such_flag<T>(name: &str) -> Outcome<T> {
    let known = FLAGS.iter().map(|flag| flag.name).chain(pipeline::pass_names()?);
    let hint = suggestion(name, known, ALIKE).unwrap_or("; --help shows all".into());
    fail(format!("there is no pass or flag '{name}'{hint}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> Settings {
        Settings::read(line.split(' ').map(OsString::from)).ok().expect("valid flags")
    }

    #[test]
    fn flags_take_one_dash_or_two_and_the_last_counts() {
        let settings = read("-o a --o=b=c -threads 3 --check -check=false -- --odd");
        assert_eq!((settings.output(), settings.input.as_path()), (Path::new("b=c"), Path::new("--odd")));
        assert_eq!((settings.count("threads"), settings.needs_python()), (Some(3), false));
    }

    #[test]
    fn only_some_flags_need_python() {
        assert!(read("--mlir-pass-statistics").needs_python() && read("--load x.py").needs_python());
        assert!(!read("--cse --split-input-file --mlir-timing -").needs_python());
    }
}
