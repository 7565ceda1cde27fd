//! Spreads independent items over the cores, with results and errors that do not depend on timing.

use crate::Machine;
use parking_lot::Mutex;
use rewright_ir::{Fault, Res};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{LazyLock, mpsc};
use std::time::Duration;

/// Below this many ops, starting a thread costs more than it saves.
const MIN_OPS: u32 = 4096;
/// Work is cut into pieces by the number of threads, so a huge limit would start one for each op.
const MAX_THREADS: usize = 256;

static LIMIT: AtomicUsize = AtomicUsize::new(0);
static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

/// Sets how many threads may work at once. Zero means one for each core.
pub fn set_threads(count: usize) {
    LIMIT.store(count.min(MAX_THREADS), Relaxed);
}

pub fn threads() -> usize {
    match LIMIT.load(Relaxed) {
        0 => *CORES,
        limit => limit,
    }
}

impl<'a> Machine<'a> {
    pub fn worth_threads(&self) -> bool {
        !self.in_team && self.ir.op_count() >= MIN_OPS && threads() > 1
    }

    /// The threads of one function each learn its signatures anew, so they need more work to pay.
    pub fn worth_threads_in_function(&self) -> bool {
        self.worth_threads() && self.ir.op_count() >= 3 * MIN_OPS
    }

    /// Runs `work` for each item, on all cores if `together`. Each thread has its own state, from `start`;
    /// all are returned. Of several errors, that of the lowest item is reported.
    pub fn for_each<S: Send>(
        &mut self,
        items: usize,
        together: bool,
        start: impl Fn(&mut Machine<'a>) -> S + Sync,
        work: impl Fn(&mut Machine<'a>, &mut S, usize) -> Res<()> + Sync,
    ) -> Res<Vec<S>> {
        self.for_each_with(items, together, start, work, |state| state)
    }

    /// `for_each` with a state that stays on its thread. What `finish` makes of each is returned.
    pub fn for_each_with<S, T: Send>(
        &mut self,
        items: usize,
        together: bool,
        start: impl Fn(&mut Machine<'a>) -> S + Sync,
        work: impl Fn(&mut Machine<'a>, &mut S, usize) -> Res<()> + Sync,
        finish: impl Fn(S) -> T + Sync,
    ) -> Res<Vec<T>> {
        let (next, limit) = (AtomicUsize::new(0), AtomicUsize::new(items));
        let failure: Mutex<Option<(usize, Fault)>> = Mutex::new(None);
        let ir = self.ir;
        let take_items = |machine: &mut Machine<'a>| {
            let mut state = start(machine);
            loop {
                let item = next.fetch_add(1, Relaxed);
                if item >= limit.load(Relaxed) {
                    return finish(state);
                }
                if let Err(fault) = machine.tick().and_then(|()| work(machine, &mut state, item)) {
                    limit.fetch_min(item, Relaxed);
                    let mut failure = failure.lock();
                    if failure.as_ref().is_none_or(|(first, _)| item < *first) {
                        *failure = Some((item, fault));
                    }
                }
            }
        };
        let helpers = if together { threads().min(items).saturating_sub(1) } else { 0 };
        let mut states = Vec::new();
        std::thread::scope(|scope| {
            let (done, finished) = mpsc::channel();
            for _ in 0..helpers {
                let (done, take_items) = (done.clone(), &take_items);
                // If no thread can be had, the others do its share.
                let _ = std::thread::Builder::new().spawn_scoped(scope, move || {
                    crate::working(|| drop(done.send(take_items(&mut Machine::helper(ir)))));
                });
            }
            drop(done);
            let was_in_team = self.in_team;
            self.in_team |= helpers > 0;
            states.push(take_items(self));
            self.in_team = was_in_team;
            loop {
                match finished.recv_timeout(Duration::from_millis(50)) {
                    Ok(state) => states.push(state),
                    Err(mpsc::RecvTimeoutError::Timeout) => drop(self.poll()),
                    Err(mpsc::RecvTimeoutError::Disconnected) => break,
                }
            }
        });
        failure.into_inner().map_or(Ok(states), |(_, fault)| Err(fault))
    }
}
