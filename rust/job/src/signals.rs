//! Tidies up when a signal ends the process: the temporary output, and the progress line.

use std::path::Path;
use std::sync::atomic::AtomicBool;

pub static PROGRESS_IS_DRAWN: AtomicBool = AtomicBool::new(false);
pub const CLEAR_LINE: &str = "\r\x1b[K";

#[cfg(unix)]
pub use unix::{remove_on_signal, tidy_on_signals};

#[cfg(not(unix))]
pub fn tidy_on_signals() {}

#[cfg(not(unix))]
pub fn remove_on_signal(_: Option<&Path>) {}

#[cfg(unix)]
mod unix {
    use super::*;
    use std::ffi::{CString, c_char, c_int};
    use std::os::unix::ffi::OsStrExt;
    use std::sync::Once;
    use std::sync::atomic::AtomicPtr;
    use std::sync::atomic::Ordering::SeqCst;

    static TEMPORARY: AtomicPtr<c_char> = AtomicPtr::new(std::ptr::null_mut());

    extern "C" fn tidy_and_end(signal: c_int) {
        let temporary = TEMPORARY.load(SeqCst);
        // SAFETY: a handler may make these calls, and the path is null or a string that is never freed.
        unsafe {
            if !temporary.is_null() {
                libc::unlink(temporary);
            }
            if PROGRESS_IS_DRAWN.load(SeqCst) {
                libc::write(libc::STDERR_FILENO, CLEAR_LINE.as_ptr().cast(), CLEAR_LINE.len());
            }
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }

    /// A signal that is ignored, or that the host handles, is left so. Running out of memory raises SIGABRT.
    pub fn tidy_on_signals() {
        static ONCE: Once = Once::new();
        // SAFETY: the structure is plain data that the first call fills, and the handler is fit to be one.
        ONCE.call_once(|| unsafe {
            for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT, libc::SIGXCPU, libc::SIGABRT] {
                let mut earlier: libc::sigaction = std::mem::zeroed();
                if libc::sigaction(signal, std::ptr::null(), &mut earlier) == 0 && earlier.sa_sigaction == libc::SIG_DFL
                {
                    libc::signal(signal, tidy_and_end as extern "C" fn(c_int) as libc::sighandler_t);
                }
            }
            // Passing the limit on a file's size is then an error like a full disk.
            libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
        });
    }

    /// Names the one file to remove. An earlier name is not freed, since a handler may be reading it.
    pub fn remove_on_signal(path: Option<&Path>) {
        let path = path.and_then(|path| CString::new(path.as_os_str().as_bytes()).ok());
        TEMPORARY.store(path.map_or(std::ptr::null_mut(), CString::into_raw), SeqCst);
    }
}
