//! Stops all threads in the core at points where they hold no lock, so that the process can fork.

use std::cell::Cell;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Duration;

static WORKING: AtomicUsize = AtomicUsize::new(0);
static IS_STOPPED: AtomicBool = AtomicBool::new(false);
const NAP: Duration = Duration::from_micros(100);

thread_local! {
    static IS_WORKING: Cell<bool> = const { Cell::new(false) };
}

/// Puts the thread's state back, even in a panic.
struct Earlier(bool);

impl Drop for Earlier {
    fn drop(&mut self) {
        std::mem::forget(set_working(self.0));
    }
}

fn set_working(now: bool) -> Earlier {
    let earlier = IS_WORKING.replace(now);
    if earlier && !now {
        WORKING.fetch_sub(1, SeqCst);
    } else if now && !earlier {
        WORKING.fetch_add(1, SeqCst);
        while IS_STOPPED.load(SeqCst) {
            WORKING.fetch_sub(1, SeqCst);
            std::thread::sleep(NAP);
            WORKING.fetch_add(1, SeqCst);
        }
    }
    Earlier(earlier)
}

/// Runs work that may take the core's locks while another thread runs the host.
pub fn working<T>(work: impl FnOnce() -> T) -> T {
    let _earlier = set_working(true);
    work()
}

/// Runs a step of such work that holds no lock, and may wait for the host.
pub fn outside<T>(step: impl FnOnce() -> T) -> T {
    let _earlier = set_working(false);
    step()
}

#[inline]
pub(crate) fn give_way() {
    if IS_STOPPED.load(SeqCst) {
        outside(|| ());
    }
}

/// Returns when no thread is working. None starts again before `resume_world`.
pub fn stop_world() {
    IS_STOPPED.store(true, SeqCst);
    while WORKING.load(SeqCst) > 0 {
        std::thread::sleep(NAP);
    }
}

/// A child has none of the other threads.
pub fn resume_world(is_child: bool) {
    if is_child {
        WORKING.store(0, SeqCst);
    }
    IS_STOPPED.store(false, SeqCst);
}
