//! One call from Python into the core: who holds the module, and when unused attributes may be freed.

use crate::errors::{error, to_exception};
use parking_lot::Mutex;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyCFunction};
use rewright_attrs::Source;
use rewright_ir::{Ir, Res};
use rewright_vm::{Machine, with_faults_of_hooks};
use std::cell::{Cell, RefCell};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, LazyLock, Weak};

/// For calls that are about types and attributes alone.
pub static NO_MODULE: LazyLock<Arc<Ir>> = LazyLock::new(|| Ir::new(Source::new("", "", 1)));
static MODULES: Mutex<Vec<Weak<Ir>>> = Mutex::new(Vec::new());
static CALLS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static THREAD: u64 = {
        static COUNT: AtomicU64 = AtomicU64::new(1);
        COUNT.fetch_add(1, SeqCst)
    };
    /// This thread's share of `CALLS`.
    static OWN_CALLS: Cell<usize> = const { Cell::new(0) };
    /// The modules that this thread is building in, the innermost last.
    pub static BUILDING: RefCell<Vec<Arc<Ir>>> = const { RefCell::new(Vec::new()) };
}

pub fn building() -> Option<Arc<Ir>> {
    BUILDING.with_borrow(|modules| modules.last().cloned())
}

/// While one exists, the core may hold attributes that nothing else refers to.
pub struct Busy(());

impl Busy {
    pub fn new(_: Python<'_>) -> Busy {
        CALLS.fetch_add(1, SeqCst);
        OWN_CALLS.set(OWN_CALLS.get() + 1);
        Busy(())
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        CALLS.fetch_sub(1, SeqCst);
        OWN_CALLS.set(OWN_CALLS.get() - 1);
    }
}

/// A child has only the thread that forked, so no other may hold one of the core's locks at that moment.
pub fn watch_forks(py: Python<'_>) -> PyResult<()> {
    let hook = |run: fn()| PyCFunction::new_closure(py, None, None, move |_, _| run());
    let in_child = || {
        CALLS.store(OWN_CALLS.get(), SeqCst);
        rewright_vm::resume_world(true);
    };
    let hooks = [
        ("before", hook(rewright_vm::stop_world)?),
        ("after_in_parent", hook(|| rewright_vm::resume_world(false))?),
        ("after_in_child", hook(in_child)?),
    ];
    if cfg!(unix) {
        py.import("os")?.call_method("register_at_fork", (), Some(&hooks.into_py_dict(py)?))?;
    }
    Ok(())
}

pub fn new_module(source: Arc<Source>) -> Arc<Ir> {
    let (ir, mut modules) = (Ir::new(source), MODULES.lock());
    if modules.len() == modules.capacity() {
        modules.retain(|module| module.strong_count() > 0);
    }
    modules.push(Arc::downgrade(&ir));
    ir
}

/// Frees the attributes that no module or Python object has, if enough were made to pay for the search.
pub fn collect_garbage(_: Python<'_>) {
    const LEAST: usize = 2 << 20;
    if CALLS.load(SeqCst) > 0 || rewright_attrs::garbage_bytes() < LEAST {
        return;
    }
    let modules: Vec<Arc<Ir>> = MODULES.lock().iter().filter_map(Weak::upgrade).collect();
    if rewright_attrs::garbage_bytes() >= LEAST + modules.iter().map(|ir| 16 * ir.op_count() as usize).sum::<usize>() {
        rewright_vm::context().epoch.fetch_add(1, SeqCst);
        // SAFETY: every use of attributes holds the GIL, which we keep, or a `Busy`, of which there is none.
        unsafe { rewright_attrs::collect(|keep| modules.iter().for_each(|ir| ir.attributes_in_use(keep))) };
    }
}

pub struct Session<'py, 'a> {
    py: Python<'py>,
    pub ir: &'a Arc<Ir>,
    is_outermost: bool,
    _busy: Busy,
}

impl<'py, 'a> Session<'py, 'a> {
    pub fn on(py: Python<'py>, ir: &'a Arc<Ir>) -> PyResult<Session<'py, 'a>> {
        let me = THREAD.with(|id| *id);
        let claim =
            if Arc::ptr_eq(ir, &NO_MODULE) { Err(me) } else { ir.holder.compare_exchange(0, me, SeqCst, SeqCst) };
        if claim.is_err_and(|holder| holder != me) {
            return Err(error(py, "Error", "another thread is working on this module"));
        }
        Ok(Session { py, ir, is_outermost: claim.is_ok(), _busy: Busy::new(py) })
    }

    fn interrupted_or<T>(&self, result: Res<T>) -> Res<T> {
        let was_cancelled = self.ir.cancelled.load(SeqCst) && self.ir.cancelled.swap(false, SeqCst);
        was_cancelled.then(|| self.ir.interruption.lock().take()).flatten().map_or(result, Err)
    }

    /// For short work.
    pub fn run<T>(&self, work: impl FnOnce(&mut Machine<'a>) -> Res<T>) -> PyResult<T> {
        self.interrupted_or(with_faults_of_hooks(|| Machine::lend(self.ir, work)))
            .map_err(|fault| to_exception(self.py, fault, self.ir))
    }

    /// Lets other Python threads run meanwhile.
    pub fn try_detached<T: Send>(&self, work: impl FnOnce(&mut Machine<'a>) -> Res<T> + Send) -> Res<T> {
        let ir = self.ir;
        self.interrupted_or(
            self.py.detach(|| rewright_vm::working(|| with_faults_of_hooks(|| Machine::lend(ir, work)))),
        )
    }

    pub fn run_detached<T: Send>(&self, work: impl FnOnce(&mut Machine<'a>) -> Res<T> + Send) -> PyResult<T> {
        self.try_detached(work).map_err(|fault| to_exception(self.py, fault, self.ir))
    }
}

impl Drop for Session<'_, '_> {
    fn drop(&mut self) {
        if self.is_outermost {
            self.ir.holder.store(0, SeqCst);
        }
    }
}
