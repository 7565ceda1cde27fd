//! Runs the `normalize` hook of a type or attribute whose parameter is text.

use crate::{Machine, Member, MemberName, Val, context};
use foldhash::HashMap;
use rewright_attrs::{Attr, DialectDef, Source};
use rewright_ir::{Cause, Fault, Ir, Res, caches_are_on, usage};
use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

const MOST_BYTES: usize = 64 << 20;

/// Normal forms by class and text. A file repeats a long type at each use.
#[derive(Default)]
struct Known {
    forms: HashMap<(u32, String), Attr>,
    bytes: usize,
    epoch: u32,
}

thread_local! {
    /// The hook sees only text, so any module serves.
    static EMPTY: Arc<Ir> = Ir::new(Source::new("", "", 1));
    /// What the host raised, or that it is needed. The parser of attributes can only pass on a message.
    static HOST_FAULT: RefCell<Option<Fault>> = const { RefCell::new(None) };
    static KNOWN: RefCell<Known> = RefCell::default();
}

fn call_hook(def: &DialectDef, text: &str) -> Res<Attr> {
    let Member::Constant(hook) = MemberName::new("normalize").of(def.class)? else {
        return usage("`normalize` must be a static method");
    };
    let hook = hook.thaw().function()?;
    EMPTY.with(|ir| Machine::helper(ir).call(hook, &[Val::from(text)]))?.string()
}

/// If `read` fails after a hook could not be run, the reason for that is the failure.
pub fn with_faults_of_hooks<T>(read: impl FnOnce() -> Res<T>) -> Res<T> {
    HOST_FAULT.take();
    read().map_err(|fault| HOST_FAULT.take().unwrap_or(fault))
}

pub fn normalize(def: &'static DialectDef, text: &str) -> Result<Attr, String> {
    let (key, epoch) = ((def.class, text.to_owned()), context().epoch.load(Relaxed));
    let known = KNOWN.with_borrow_mut(|known| {
        if known.epoch != epoch || known.bytes > MOST_BYTES {
            *known = Known { epoch, ..Known::default() };
        }
        known.forms.get(&key).copied()
    });
    if let Some(form) = known.filter(|_| caches_are_on()) {
        return Ok(form);
    }
    let form = call_hook(def, text).map_err(|fault| {
        let problem = match fault.0 {
            Some(error) if matches!(error.cause, Cause::Input | Cause::Usage) => Some(error.message),
            _ => {
                HOST_FAULT.set(Some(fault));
                None
            }
        };
        let problem = problem.unwrap_or("cannot run its `normalize`; calling that with `run_staged` shows why".into());
        format!("'{}{}' {problem}", if def.is_type { '!' } else { '#' }, def.name)
    })?;
    KNOWN.with_borrow_mut(|known| {
        known.bytes += text.len() + size_of_val(&key);
        known.forms.insert(key, form);
    });
    Ok(form)
}
