//! The heap of a process that does one job. A fifth of a short run would go on faulting it in and giving it back.

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Asks for huge pages where the heap will grow. For a small input, clearing one costs more than it saves.
#[cfg(target_os = "linux")]
pub fn expect_input_of(bytes: usize) {
    const HUGE_PAGE: usize = 2 << 20;
    if bytes > 400 << 10 {
        let start = (std::ptr::from_ref(&*Box::new(0_u8)).addr() + 1).next_multiple_of(HUGE_PAGE);
        // SAFETY: this advice changes the contents of no memory, and is ignored where there is none.
        unsafe { libc::madvise(std::ptr::without_provenance_mut(start), 512 << 20, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
pub fn expect_input_of(_: usize) {}

/// Ends the process without the allocator's own tidying. The job has flushed all that it wrote.
pub fn leave(status: u8) -> ExitCode {
    #[cfg(unix)]
    if std::io::Write::flush(&mut std::io::stdout()).is_ok() {
        // SAFETY: it only ends the process.
        unsafe { libc::_exit(status.into()) }
    }
    status.into()
}
