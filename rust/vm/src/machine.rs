//! One thread's state while it works on a module.

use super::{Access, Class, Frozen, Function, Trail, Val, builtin, context};
use crate::guest::Loan;
use foldhash::HashMap;
use rewright_attrs::Attr;
use rewright_ir::{Editor, Ir, Memo, OpId, Res, Signatures, ValueId, caches_are_on, usage};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

pub struct Machine<'a> {
    pub ir: &'a Arc<Ir>,
    pub editor: Box<Editor>,
    pub(crate) guest: Option<Loan<'a>>,
    /// While a file is read, a value may stand for one that comes later.
    pub allows_placeholders: bool,
    /// Whether other threads are working on the module too.
    pub in_team: bool,
    /// What primitives have touched since someone last cleared this.
    pub accessed: Access,
    /// Set while the questions of staged code are noted.
    pub trail: Option<Box<Trail>>,
    /// The only op whose inside may be edited, while threads work side by side.
    pub confined_to: OpId,
    /// The guard that failed last.
    pub failed_guard: Option<(&'static Function, u32)>,
    signatures: Signatures,
    /// The signatures that a constructor has checked.
    pub(crate) built: Memo<()>,
    pub(super) depth: u32,
    pub(super) spare_frames: Vec<Vec<Val>>,
    pub(super) thawed: HashMap<*const Frozen, Val>,
    type_results: HashMap<(u32, Attr), Val>,
    recalled: HashMap<(u32, Val), Val>,
    made: HashMap<(u8, Attr, i64), Attr>,
    is_helper: bool,
    ticks: u32,
    last_poll: Option<Instant>,
}

impl<'a> Machine<'a> {
    /// Runs `work` on the machine of the host's thread, which borrows the module's editor meanwhile.
    pub fn lend<T>(ir: &'a Arc<Ir>, work: impl FnOnce(&mut Machine<'a>) -> Res<T>) -> Res<T> {
        let editor = ir.parked.lock().take();
        let mut machine = Machine::with(ir, editor.unwrap_or_default(), false);
        let result = ir.check_room(0).and_then(|()| work(&mut machine));
        *ir.parked.lock() = Some(machine.editor);
        result
    }

    pub fn helper(ir: &'a Arc<Ir>) -> Machine<'a> {
        Machine::with(ir, Box::default(), true)
    }

    fn with(ir: &'a Arc<Ir>, editor: Box<Editor>, is_helper: bool) -> Machine<'a> {
        Machine {
            ir,
            editor,
            guest: None,
            allows_placeholders: false,
            in_team: is_helper,
            accessed: Access::PURE,
            trail: None,
            confined_to: OpId::NONE,
            failed_guard: None,
            signatures: Signatures::default(),
            built: Memo::default(),
            depth: 0,
            spare_frames: Vec::new(),
            thawed: HashMap::default(),
            type_results: HashMap::default(),
            made: HashMap::default(),
            recalled: HashMap::default(),
            is_helper,
            ticks: 0,
            last_poll: None,
        }
    }

    /// Lends the editor to the host, so that the driver hears of the edits that it makes.
    pub fn lending_editor<T>(&mut self, work: impl FnOnce() -> Res<T>) -> Res<T> {
        self.touch_unknown();
        if self.in_team {
            return usage("plain Python cannot run while threads share the module");
        }
        *self.ir.parked.lock() = Some(std::mem::take(&mut self.editor));
        let result = work();
        self.editor = self.ir.parked.lock().take().unwrap_or_default();
        result
    }

    /// Called at every step of long work, so that it can be interrupted.
    #[inline(always)]
    pub fn tick(&mut self) -> Res<()> {
        self.ticks = self.ticks.wrapping_add(1);
        if self.ticks.is_multiple_of(128) { self.poll() } else { Ok(()) }
    }

    #[cold]
    pub fn poll(&mut self) -> Res<()> {
        crate::world::give_way();
        if !self.is_helper && self.last_poll.get_or_insert_with(Instant::now).elapsed() > Duration::from_millis(50) {
            self.last_poll = None;
            if let Err(reason) = context().host.poll() {
                *self.ir.interruption.lock() = Some(reason);
                self.ir.cancelled.store(true, Relaxed);
            }
        }
        if self.ir.cancelled.load(Relaxed) { usage("interrupted") } else { self.ir.check_room(0) }
    }

    #[inline(always)]
    pub fn class_of(&self, value: &Val) -> &'static Class {
        Class::by_id(match value {
            Val::Op(op) => self.ir.op(*op).class(),
            other => other.class_without_ir().unwrap_or_default(),
        })
    }

    /// The number of the op's signature, or 0 if it has none.
    #[inline(always)]
    pub fn signature(&mut self, op: OpId) -> u32 {
        self.signatures.of(self.ir, op)
    }

    /// A value, or an op that stands for its only result.
    #[inline]
    pub fn value(&self, value: &Val) -> Res<ValueId> {
        let id = match value {
            Val::Value(value) => *value,
            Val::Op(op) if self.ir.results(*op).len() == 1 => self.ir.result(*op, 0),
            Val::Op(op) => return usage(format!("'{}' does not have exactly one result", self.ir.name(*op))),
            other => return other.expected("a value"),
        };
        Ok(id)
    }

    /// Remembers an attribute by what it is made from, which spares the interner's locks.
    #[inline]
    pub(super) fn made_once(&mut self, key: (u8, Attr, i64), make: impl FnOnce() -> Res<Attr>) -> Res<Attr> {
        if let Some(&known) = self.made.get(&key).filter(|_| caches_are_on()) {
            return Ok(known);
        }
        if self.made.len() > 1 << 12 {
            self.made.clear();
        }
        make().inspect(|&attr| _ = self.made.insert(key, attr))
    }

    /// Calls a function of one type or attribute, or remembers what it gave.
    #[inline]
    pub fn call_once(&mut self, function: &'static Function, argument: Attr) -> Res<Val> {
        if let Some(result) = self.type_results.get(&(function.id, argument)).filter(|_| caches_are_on()) {
            return Ok(result.clone());
        }
        let result = self.call(function, &[Val::Attr(argument)])?;
        self.type_results.insert((function.id, argument), result.clone());
        Ok(result)
    }

    /// Calls a function on a tuple of arguments, or remembers what it gave: Python's `lru_cache`.
    pub fn recall(&mut self, function: &'static Function, arguments: &Val) -> Res<Val> {
        const MOST_ENTRIES: usize = 4096;
        let key = (function.id, arguments.clone());
        if let Some(result) = self.recalled.get(&key) {
            return Ok(result.clone());
        }
        if !never_changes(arguments) {
            let name = &function.name;
            return usage(format!("{name}() is cached, so it takes no list, dict, set, op, value, block or region"));
        }
        let result = self.call(function, &arguments.items()?)?;
        if self.recalled.len() == MOST_ENTRIES {
            self.recalled.clear();
        }
        self.recalled.insert(key, result.clone());
        Ok(result)
    }
}

fn never_changes(value: &Val) -> bool {
    match value {
        _ if value.is_iterator() => false,
        Val::Seq(seq) | Val::Object(seq) => {
            seq.class != builtin::LIST
                && seq.items.borrow().iter().all(|item| item.descend(never_changes).unwrap_or(false))
        }
        _ => !matches!(value, Val::Map(_) | Val::Op(_) | Val::Value(_) | Val::Block(_) | Val::Region(_)),
    }
}
