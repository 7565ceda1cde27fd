//! Where a command writes. A regular file is replaced in one step, and only on success.

use crate::failure::interruptibly;
use crate::input::{as_file, open};
use crate::signals::{remove_on_signal, tidy_on_signals};
use crate::{Failure, Outcome, fail};
use parking_lot::Mutex;
use std::fs::{File, Metadata};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use tempfile::TempPath;

/// These name a descriptor that is open already, perhaps for appending, so its file must not be replaced.
const DESCRIPTORS: [&str; 4] = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"];

struct Stream {
    file: File,
    /// A terminal's text is held until it is flushed, and then loses its control characters.
    for_terminal: Option<Vec<u8>>,
    can_wait: bool,
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.for_terminal {
            Some(held) => held.write(bytes),
            None if self.can_wait => interruptibly(|| self.file.write(bytes)),
            None => self.file.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        let held = self.for_terminal.as_mut().map(std::mem::take).unwrap_or_default();
        self.file.write_all(rewright_ir::printable(&String::from_utf8_lossy(&held)).as_bytes())
    }
}

/// The writing end of an `Output`, which any thread may hold.
#[derive(Clone)]
pub struct Sink(Arc<Mutex<BufWriter<Stream>>>);

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.lock().flush()
    }
}

/// Dropped without `finish`, it leaves a regular file as it was.
pub struct Output {
    pub sink: Sink,
    name: String,
    replacement: Option<Replacement>,
}

struct Replacement {
    temporary: TempPath,
    target: PathBuf,
    /// No second run could make the input again, so what replaces it must reach the disk first.
    is_input: bool,
}

impl Output {
    /// The path `-` is standard output.
    pub fn open(path: &Path, input: &Path) -> Outcome<Output> {
        tidy_on_signals();
        let name = if path == "-" { "standard output".into() } else { format!("'{}'", path.display()) };
        let (file, replacement) = match open_or_replace(path, input) {
            Ok(Ok(opened)) => opened,
            Ok(Err(cause)) => return fail(format!("cannot write {name}: {cause}")),
            Err(error) => return Err(Failure::of_io(&format!("write {name}"), error)),
        };
        let stream = Stream { for_terminal: file.is_terminal().then(Vec::new), can_wait: replacement.is_none(), file };
        Ok(Output { sink: Sink(Arc::new(Mutex::new(BufWriter::new(stream)))), name, replacement })
    }

    pub fn is_terminal(&self) -> bool {
        self.sink.0.lock().get_ref().for_terminal.is_some()
    }

    pub fn failure(&self, error: io::Error) -> Failure {
        Failure::of_io(&format!("write {}", self.name), error)
    }

    pub fn put(&mut self, bytes: &[u8]) -> Outcome<()> {
        self.sink.write_all(bytes).map_err(|error| self.failure(error))
    }

    pub fn flush(&mut self) -> Outcome<()> {
        self.sink.flush().map_err(|error| self.failure(error))
    }

    pub fn finish(mut self) -> Outcome<()> {
        self.flush()?;
        let Some(Replacement { temporary, target, is_input }) = self.replacement.take() else { return Ok(()) };
        let synced = if is_input { self.sink.0.lock().get_ref().file.sync_all() } else { Ok(()) };
        let moved = synced.and_then(|()| temporary.persist(target).map_err(|failure| failure.error));
        moved.map_err(|error| self.failure(error))
    }
}

/// The inner error is a cause in words.
fn open_or_replace(path: &Path, input: &Path) -> io::Result<Result<(File, Option<Replacement>), String>> {
    if path == "-" {
        return as_file(io::stdout()).map(|file| Ok((file, None)));
    } else if path.is_dir() || path.to_string_lossy().chars().next_back().is_none_or(std::path::is_separator) {
        return Ok(Err("it names a folder; name a file in it".into()));
    }
    let (absolute, old) = (std::path::absolute(path)?, path.metadata().ok());
    if old.as_ref().is_some_and(|old| !old.is_file() || DESCRIPTORS.iter().any(|start| absolute.starts_with(start))) {
        return open(path, true).map(|file| Ok((file, None)));
    } else if old.is_some() && open(path, true).is_err_and(|error| error.kind() == io::ErrorKind::PermissionDenied) {
        return Ok(Err("it is read-only".into()));
    }
    let target = followed(absolute)?;
    let folder = target.parent().unwrap_or(&target);
    if !folder.is_dir() {
        return Ok(Err(format!("there is no folder '{}'; create it first", folder.display())));
    }
    let create = |temporary: &Path| {
        remove_on_signal(Some(temporary));
        File::create_new(temporary).inspect_err(|_| remove_on_signal(None))
    };
    let (file, temporary) =
        tempfile::Builder::new().prefix(".rewright-").suffix(".tmp").make_in(folder, create)?.into_parts();
    old.iter().for_each(|old| copy_permissions(old, &file));
    let is_input = old.is_some_and(|old| is_same_file(&old, input));
    Ok(Ok((file, Some(Replacement { temporary, target, is_input }))))
}

/// Where a chain of symbolic links ends, even if nothing is there yet.
fn followed(mut path: PathBuf) -> io::Result<PathBuf> {
    for _ in 0..40 {
        let Ok(link) = path.read_link() else { return Ok(path) };
        path.set_file_name(link);
    }
    Err(io::Error::other("there are too many levels of symbolic links"))
}

/// As far as allowed: only root can give a file away, and some file systems have no modes.
fn copy_permissions(old: &Metadata, new: &File) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(new, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(new, None, Some(old.gid())));
    }
    let _ = new.set_permissions(old.permissions());
}

#[cfg(unix)]
fn is_same_file(file: &Metadata, input: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let input = if input == "-" { as_file(io::stdin()).and_then(|file| file.metadata()) } else { input.metadata() };
    input.is_ok_and(|input| (input.dev(), input.ino()) == (file.dev(), file.ino()))
}

#[cfg(not(unix))]
fn is_same_file(_: &Metadata, _: &Path) -> bool {
    true
}
