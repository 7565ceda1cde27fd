//! MLIR's pipeline syntax: `builtin.module(func.func(a{key=value flag}, b))`, or just `a,b`.

use crate::suggestion::ALIKE;
use crate::{Outcome, fail, suggestion};
use num_bigint::BigInt;
use rewright_ir::{Ir, OpId, Res};
use rewright_vm::{Question, Val, ask};

/// Each type that an option can have, with what it takes in words.
pub const OPTION_TYPES: [(&str, &str); 6] = [
    ("bool", "true or false"),
    ("int", "an integer"),
    ("float", "a number"),
    ("str", "text"),
    ("tuple[int, ...]", "integers with commas between"),
    ("tuple[str, ...]", "words with commas between"),
];

/// One pass of a pipeline.
pub struct Step {
    pub name: String,
    /// The options that were given, by the names of their parameters.
    pub options: Vec<(&'static str, Val)>,
    /// The names of the ops that it is nested under, from the module down.
    pub nesting: Vec<String>,
    /// The pass's function and the class of its scope, if it can run without the host.
    pub staged: Val,
}

pub fn truth(text: &str) -> Option<bool> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "1" => Some(true),
        "false" | "0" => Some(false),
        _ => None,
    }
}

fn option_value(ty: &str, text: Option<&str>) -> Option<Val> {
    let integer = |text: &str| text.trim().parse::<BigInt>().ok().map(Val::from);
    let given = text.unwrap_or_default();
    let items = given.split(',').filter(|_| !given.is_empty());
    match ty {
        "bool" => text.map_or(Some(true), truth).map(Val::Bool),
        "int" => integer(given),
        "float" => given.trim().parse().ok().map(Val::Float),
        "str" => Some(given.into()),
        "tuple[int, ...]" => items.map(integer).collect::<Option<Vec<_>>>().map(Val::tuple),
        _ => Some(Val::tuple(items)),
    }
}

pub fn pass_names() -> Res<Vec<&'static str>> {
    ask(Question::PassNames)?.each(Val::text)
}

impl Step {
    /// A pass with its options, as `key=value` words. None if there is no such pass.
    pub fn read(name: &str, options: &str, nesting: &[&str]) -> Outcome<Option<Step>> {
        let Some([declared, staged]) = ask(Question::Pass(name))?.optional(Val::parts)? else { return Ok(None) };
        let declared: Vec<[&'static str; 3]> = declared.each(|option| {
            option.parts().and_then(|[flag, parameter, ty]| Ok([flag.text()?, parameter.text()?, ty.text()?]))
        })?;
        let nesting = nesting.iter().map(|&name| name.into()).collect();
        let (mut step, mut rest) = (Step { name: name.into(), options: Vec::new(), nesting, staged }, options.trim());
        while !rest.is_empty() {
            let (word, after) = rest.split_at(find(rest, " \t\r\n")?);
            let (key, text) = word.split_once('=').map_or((word, None), |(key, text)| (key, Some(unquoted(text))));
            let Some(&[_, parameter, ty]) = declared.iter().find(|option| option[0] == key) else {
                let known: Vec<&str> = declared.iter().map(|option| option[0]).collect();
                let all = || format!("; it has {}", if known.is_empty() { "none".into() } else { known.join(", ") });
                let hint = suggestion(key, known.iter().copied(), ALIKE).unwrap_or_else(all);
                return fail(format!("the pass '{name}' has no option '{key}'{hint}"));
            };
            let Some(value) = option_value(ty, text) else {
                let wanted = OPTION_TYPES.iter().find(|known| known.0 == ty).map_or(ty, |known| known.1);
                return fail(format!(
                    "the option '{key}' of '{name}' takes {wanted}, not '{}'",
                    text.unwrap_or_default()
                ));
            };
            step.options.retain(|earlier| earlier.0 != parameter);
            step.options.push((parameter, value));
            rest = after.trim_start();
        }
        Ok(Some(step))
    }
}

fn unquoted(text: &str) -> &str {
    let inside = |(open, close)| text.strip_prefix(open)?.strip_suffix(close);
    [('{', '}'), ('"', '"'), ('\'', '\'')].into_iter().find_map(inside).unwrap_or(text)
}

pub fn read(text: &str) -> Outcome<Vec<Step>> {
    let (mut steps, mut nesting, mut rest) = (Vec::new(), Vec::new(), text.trim());
    while !rest.is_empty() {
        let end = find(rest, ",()")?;
        let (item, mark) = (rest[..end].trim(), rest.as_bytes().get(end));
        rest = rest.get(end + 1..).unwrap_or_default().trim_start();
        if mark == Some(&b'(') {
            if item != "any" && !item.contains('.') {
                let problem = "must name an op, as in 'func.func('; a pass's options go in braces";
                return fail(format!("in the pipeline '{text}', '{item}(' {problem}"));
            }
            nesting.push(item);
        } else if !item.is_empty() {
            let (name, options) = item.split_once('{').map_or((item, "}"), |(name, options)| (name.trim(), options));
            let Some(options) = options.strip_suffix('}') else {
                return fail(format!("the pipeline '{text}' lacks a ',' after the options of '{name}'"));
            };
            let inner = if let ["builtin.module" | "any", inner @ ..] = &nesting[..] { inner } else { &nesting };
            steps.push(Step::read(name, options, inner)?.map_or_else(|| no_such_pass(name), Ok)?);
        }
        if mark == Some(&b')') && nesting.pop().is_none() {
            return fail(format!("the pipeline '{text}' has a ')' too many"));
        }
    }
    if nesting.is_empty() { Ok(steps) } else { fail(format!("the pipeline '{text}' lacks a ')'")) }
}

fn no_such_pass<T>(name: &str) -> Outcome<T> {
    let hint = suggestion(name, pass_names()?, ALIKE);
    let hint = hint.unwrap_or("; `rewright list` shows all, and --load adds your own".into());
    fail(format!("there is no pass '{name}'{hint}"))
}

/// Where the first of the marks stands outside braces and quotes, or the end.
fn find(text: &str, marks: &str) -> Outcome<usize> {
    let mut closers = Vec::new();
    for (position, character) in text.char_indices() {
        match (closers.last(), character) {
            (Some(&closer), _) if closer == character => drop(closers.pop()),
            (None | Some('}'), '{') => closers.push('}'),
            (None | Some('}'), '"' | '\'') => closers.push(character),
            (None, _) if marks.contains(character) => return Ok(position),
            _ => {}
        }
    }
    closers.pop().map_or(Ok(text.len()), |closer| fail(format!("'{text}' in the pipeline lacks a closing {closer}")))
}

/// The ops that a nested pass runs on.
pub fn roots(ir: &Ir, module: OpId, nesting: &[String]) -> Vec<OpId> {
    nesting.iter().fold(vec![module], |outer, name| {
        let blocks = outer.into_iter().flat_map(|op| ir.regions(op)).flat_map(|region| ir.blocks_in(region));
        let is_named = |&op: &OpId| ir.name(op) == name || (name == "any" && ir.regions(op).len() > 0);
        blocks.flat_map(|block| ir.ops_in(block)).filter(is_named).collect()
    })
}
