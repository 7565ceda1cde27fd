//! Keeps packs in the user's cache folder. A file is written whole and then renamed, so processes may race.

use crate::format::encoded;
use crate::{Watched, stamp};
use std::hash::{Hash, Hasher};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use xxhash_rust::xxh3::{Xxh3, xxh3_64, xxh3_128};

/// Older packs are removed when another is stored. One that is still needed is then made again.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

/// None if there is none, or if caches are off.
pub fn cache_folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("REWRIGHT_CACHE_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    chosen.or_else(|| Some(dirs::cache_dir()?.join("rewright"))).filter(|_| rewright_ir::caches_are_on())
}

pub fn digest(data: &[u8]) -> [u8; 16] {
    xxh3_128(data).to_le_bytes()
}

/// The place of one pack.
pub struct Shelf {
    folder: PathBuf,
    path: PathBuf,
    key: u64,
}

impl Shelf {
    /// The `key` is all that the pack depends on, but for the files that it watches.
    pub fn new(folder: PathBuf, key: impl Hash) -> Shelf {
        let mut hasher = Xxh3::new();
        key.hash(&mut hasher);
        let key = hasher.finish();
        Shelf { path: folder.join(format!("{key:016x}.pack")), folder, key }
    }

    /// The file and where its contents start, if it is whole, is for this key, and nothing has changed since.
    pub fn take(&self) -> Option<(Vec<u8>, usize)> {
        let file = read(&self.path).ok()?;
        let (checksum, rest) = file.split_first_chunk()?;
        if u64::from_le_bytes(*checksum) != xxh3_64(rest) ^ self.key {
            return None;
        }
        let ((watched, stamped), contents): ((Vec<Watched>, u64), _) = postcard::take_from_bytes(rest).ok()?;
        let start = file.len() - contents.len();
        (stamp(&watched) == stamped).then_some((file, start))
    }

    /// Whether making a pack is worth the time.
    pub fn is_writable(&self) -> bool {
        self.create_folder().is_ok() && tempfile::tempfile_in(&self.folder).is_ok()
    }

    fn create_folder(&self) -> std::io::Result<()> {
        let mut builder = std::fs::DirBuilder::new();
        // What is in it decides what programs are compiled to.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.folder)
    }

    /// `stamped` is the stamp from before the contents were made.
    pub fn put(&self, watched: &[Watched], stamped: u64, contents: &[u8]) -> std::io::Result<()> {
        self.create_folder()?;
        static SWEEP: std::sync::Once = std::sync::Once::new();
        SWEEP.call_once(|| self.remove_old());
        let rest = [&encoded(&(watched, stamped)), contents].concat();
        let mut file = tempfile::Builder::new().suffix(".pack").tempfile_in(&self.folder)?;
        file.write_all(&(xxh3_64(&rest) ^ self.key).to_le_bytes())?;
        file.write_all(&rest)?;
        file.persist(&self.path).map(drop).map_err(|failure| failure.error)
    }

    fn remove_old(&self) {
        for entry in self.folder.read_dir().into_iter().flatten().flatten() {
            let age = entry.metadata().ok().and_then(|file| file.modified().ok()?.elapsed().ok());
            if age.is_some_and(|age| age > KEPT_FOR) && is_pack(&entry.file_name().to_string_lossy()) {
                let _ = std::fs::remove_file(entry.path());
            }
        }
    }
}

/// Faulting the buffer in page by page would take a sixth of a small run.
fn read(path: &Path) -> std::io::Result<Vec<u8>> {
    let mut file = std::fs::File::open(path)?;
    let mut bytes = Vec::<u8>::new();
    bytes.try_reserve_exact(file.metadata()?.len() as usize)?;
    #[cfg(target_os = "linux")]
    {
        let skipped = bytes.as_ptr().align_offset(4096).min(bytes.capacity());
        let (start, length) = (bytes.as_mut_ptr().wrapping_add(skipped), bytes.capacity() - skipped);
        // SAFETY: this advice changes the contents of no memory, and may fail.
        unsafe { libc::madvise(start.cast(), length, libc::MADV_POPULATE_WRITE) };
    }
    file.read_to_end(&mut bytes).map(|_| bytes)
}

/// The folder may be one that the user chose, and hold other files.
fn is_pack(name: &str) -> bool {
    let is_key = |stem: &str| stem.len() == 16 && stem.bytes().all(|byte| byte.is_ascii_hexdigit());
    name.strip_suffix(".pack").is_some_and(|stem| is_key(stem) || stem.starts_with(".tmp"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stale_damaged_or_foreign_pack_is_not_taken() {
        let folder = tempfile::tempdir().unwrap();
        let (shelf, other) = (Shelf::new(folder.path().into(), 1), Shelf::new(folder.path().into(), 2));
        let source = folder.path().join("source.py");
        std::fs::write(&source, "one").unwrap();
        let watched = [Watched::File(source.clone()), Watched::Packages(folder.path().into())];
        let put = || shelf.put(&watched, stamp(&watched), b"contents").unwrap();
        put();
        let (whole, start) = shelf.take().unwrap();
        assert_eq!(&whole[start..], b"contents");

        std::fs::write(&other.path, &whole).unwrap();
        assert!(other.take().is_none());
        for at in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[at] ^= 1;
            for damaged in [&flipped, &whole[..at]] {
                std::fs::write(&shelf.path, damaged).unwrap();
                assert!(shelf.take().is_none());
            }
        }
        put();
        std::fs::write(&source, "three").unwrap();
        assert!(shelf.take().is_none());
        put();
        std::fs::create_dir(folder.path().join("new.dist-info")).unwrap();
        std::fs::write(folder.path().join("new.dist-info/entry_points.txt"), "").unwrap();
        assert!(shelf.take().is_none());
    }
}
