//! Loads a file's bytes.

use crate::parallel::threads;
use rewright_attrs::{Bytes, Source};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Smaller files are not worth a thread.
const LARGE: usize = 4 << 20;

/// `may_map` promises that the file will stay as it is for as long as the bytes are used.
pub fn load(path: &Path, may_map: bool) -> io::Result<Bytes> {
    let size = usize::try_from(path.metadata()?.len()).unwrap_or(0);
    // Elsewhere a mapped file could not be replaced by the output.
    if may_map && cfg!(unix) && size >= 4 * LARGE {
        // SAFETY: the caller's promise.
        if let Ok(mapped) = unsafe { memmap2::Mmap::map(&File::open(path)?) } {
            return Ok(Box::new(mapped));
        }
    }
    Ok(Box::new(read(path, size)?))
}

/// Runs `read` while another core surveys a large source. Reading starts on one, since it waits for its dialects.
pub(super) fn with_survey<T>(source: &Source, read: impl FnOnce() -> T) -> T {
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

/// Like `std::fs::read`, but a large file is read on all cores, since most of the time goes to getting fresh pages.
fn read(path: &Path, size: usize) -> io::Result<Vec<u8>> {
    if !(LARGE..u32::MAX as usize).contains(&size) {
        return std::fs::read(path);
    }
    let (mut text, share) = (vec![0; size], size.div_ceil(threads()).max(LARGE / 2));
    let fill = |(index, part): (usize, &mut [u8])| {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start((index * share) as u64))?;
        file.read_exact(part)
    };
    std::thread::scope(|scope| {
        let start = |part| std::thread::Builder::new().spawn_scoped(scope, move || fill(part));
        let readers = text.chunks_mut(share).enumerate().map(start).collect::<io::Result<Vec<_>>>()?;
        readers.into_iter().try_for_each(|reader| reader.join().unwrap_or_else(|_| Err(io::ErrorKind::Other.into())))
    })?;
    Ok(text)
}
