//! Runs the `normalize` and `verify` methods of a dialect's types and attributes.

use crate::{Machine, Member, MemberName, Val, context};
use foldhash::HashMap;
use rewright_attrs::{Attr, Data, DialectDef, DialectSyntax, Piece, Source};
use rewright_ir::{Cause, Fault, Ir, Res, caches_are_on, invalid, usage};
use std::cell::RefCell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock};

const MOST_KNOWN: usize = 1 << 16;
const MOST_NESTED: usize = 64;

static VERIFIERS: LazyLock<MemberName> = LazyLock::new(|| MemberName::new("_verifiers"));

/// The normal form of each that was found valid. A file repeats a type at each use.
#[derive(Default)]
struct Known {
    forms: HashMap<Attr, Attr>,
    epoch: u32,
}

thread_local! {
    /// The hooks see no ops, so any module serves.
    static EMPTY: Arc<Ir> = Ir::new(Source::new("", "", 1));
    /// Why a hook could not be run to its end. The parser of attributes can only pass on a message.
    static HOOK_FAULT: RefCell<Option<Fault>> = const { RefCell::new(None) };
    static KNOWN: RefCell<Known> = RefCell::default();
    /// Those whose hooks are running, since a hook may make the very type that it checks.
    static OPEN: RefCell<Vec<Attr>> = const { RefCell::new(Vec::new()) };
}

fn call(hook: &Val, argument: Val) -> Res<Val> {
    EMPTY.with(|ir| Machine::helper(ir).call(hook.function()?, &[argument]))
}

fn normalized(def: &'static DialectDef, text: Attr) -> Res<Attr> {
    let Member::Constant(hook) = MemberName::new("normalize").of(def.class)? else {
        return usage("`normalize` must be a static method");
    };
    // Text may be anything, so whatever it trips over, such as `int("x")`, is a fault of the input.
    let text = call(&hook.thaw(), Val::Str(text)).or_else(|fault| match fault.0 {
        Some(error) if matches!(error.cause, Cause::Usage) => invalid(error.message),
        _ => Err(fault),
    })?;
    Ok(Attr::new(Data::Dialect { def, parameters: [text.string()?].into() }))
}

fn run_hooks(def: &'static DialectDef, attr: Attr) -> Res<Attr> {
    let form = match (&def.syntax, attr.data()) {
        (DialectSyntax::Pieces(pieces), Data::Dialect { parameters, .. }) if *pieces == [Piece::Text] => {
            normalized(def, parameters[0])?
        }
        _ => attr,
    };
    if let Member::Constant(hooks) = VERIFIERS.of(def.class)? {
        hooks.thaw().spread(|hook| hook.function()?.check_verdict(&call(hook, form.into())?))?;
    }
    Ok(form)
}

/// If `work` fails after a hook could not be run, the reason for that is the failure.
pub fn with_faults_of_hooks<T>(work: impl FnOnce() -> Res<T>) -> Res<T> {
    HOOK_FAULT.take();
    work().map_err(|fault| HOOK_FAULT.take().unwrap_or(fault))
}

pub fn finish(def: &'static DialectDef, attr: Attr) -> Result<Attr, String> {
    let epoch = context().epoch.load(Relaxed);
    let known = KNOWN.with_borrow_mut(|known| {
        if known.epoch != epoch || known.forms.len() > MOST_KNOWN {
            *known = Known { epoch, ..Known::default() };
        }
        known.forms.get(&attr).copied()
    });
    if let Some(form) = known.filter(|_| caches_are_on()) {
        return Ok(form);
    }
    let name = || format!("'{}{}'", if def.is_type { '!' } else { '#' }, def.name);
    match OPEN.with_borrow(|open| (open.contains(&attr), open.len())) {
        (true, _) => return Ok(attr),
        (_, MOST_NESTED) => return Err(format!("{} has a `verify` that makes new ones without end", name())),
        _ => OPEN.with_borrow_mut(|open| open.push(attr)),
    }
    let form = run_hooks(def, attr);
    let is_outermost = OPEN.with_borrow_mut(|open| open.pop().is_some() && open.is_empty());
    let form = form.map_err(|fault| match fault.0 {
        Some(error) if matches!(error.cause, Cause::Input) => format!("{} {}", name(), error.message),
        None => format!("{} is malformed", name()),
        _ => {
            // Of hooks that call each other, the innermost knows what went wrong.
            HOOK_FAULT.with_borrow_mut(|first| _ = first.get_or_insert(fault));
            format!("{} cannot run its `verify` or `normalize`", name())
        }
    })?;
    // What an inner hook has accepted may rest on one that is still open.
    if is_outermost {
        KNOWN.with_borrow_mut(|known| known.forms.insert(attr, form));
    }
    Ok(form)
}
