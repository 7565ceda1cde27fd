//! Loads a file's bytes.

use rewright_attrs::Source;
use rewright_vm::threads;
use std::fs::File;
use std::io::{self, Read};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

/// Smaller files are not worth a thread.
const LARGE: usize = 4 << 20;
#[cfg(unix)]
const MOST: usize = u32::MAX as usize;

/// Runs `read` while another core surveys a large source. Reading starts on one, since it waits for its dialects.
pub fn with_survey<T>(source: &Source, read: impl FnOnce() -> T) -> T {
    let is_done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        if source.text.len() >= LARGE && threads() > 1 {
            let _ = std::thread::Builder::new().spawn_scoped(scope, || source.survey_digits(|| !is_done.load(Relaxed)));
        }
        let result = read();
        is_done.store(true, Relaxed);
        result
    })
}

/// All of an open file. A large one is read on all cores, since most of the time goes to getting fresh pages.
pub fn load(mut file: &File) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    #[cfg(unix)]
    if let size @ LARGE..MOST = usize::try_from(file.metadata()?.len()).unwrap_or(0) {
        use std::io::{Seek, SeekFrom};
        use std::os::unix::fs::FileExt;
        let first = file.stream_position()?;
        text = vec![0; size.saturating_sub(first as usize)];
        let share = size.div_ceil(threads()).max(LARGE / 2);
        let fill = move |(index, part): (usize, &mut [u8])| file.read_exact_at(part, first + (index * share) as u64);
        std::thread::scope(|scope| {
            let start = |part| std::thread::Builder::new().spawn_scoped(scope, move || fill(part));
            let readers = text.chunks_mut(share).enumerate().map(start).collect::<io::Result<Vec<_>>>()?;
            readers.into_iter().try_for_each(|reader| reader.join().unwrap_or(Err(io::ErrorKind::Other.into())))
        })?;
        file.seek(SeekFrom::Start(first + text.len() as u64))?;
    }
    file.read_to_end(&mut text).map(|_| text)
}
