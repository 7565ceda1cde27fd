//! Reads a file or a pipe whole, so that nothing that happens to it later can change the program.

use crate::failure::interruptibly;
use crate::{Failure, Outcome, fail, suggestion};
use rewright_attrs::Source;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

pub fn display_name(path: &Path) -> String {
    if path == "-" { "<stdin>".into() } else { path.to_string_lossy().into() }
}

/// A standard stream as a file, without the library's buffer.
#[cfg(unix)]
pub(crate) fn as_file(stream: impl std::os::fd::AsFd) -> io::Result<File> {
    stream.as_fd().try_clone_to_owned().map(File::from)
}

#[cfg(windows)]
pub(crate) fn as_file(stream: impl std::os::windows::io::AsHandle) -> io::Result<File> {
    stream.as_handle().try_clone_to_owned().map(File::from)
}

/// Opens what exists, to read or to append. A named pipe waits here for its other end.
pub(crate) fn open(path: &Path, to_append: bool) -> io::Result<File> {
    #[cfg(unix)]
    {
        use rustix::fs::{Mode, OFlags};
        let flags = OFlags::CLOEXEC | if to_append { OFlags::WRONLY | OFlags::APPEND } else { OFlags::RDONLY };
        interruptibly(|| Ok(rustix::fs::open(path, flags, Mode::empty())?.into()))
    }
    #[cfg(not(unix))]
    File::options().read(!to_append).append(to_append).open(path)
}

struct Pipe(File);

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        interruptibly(|| self.0.read(buffer))
    }
}

fn all_of(file: File) -> io::Result<Vec<u8>> {
    if file.metadata()?.is_file() {
        return rewright_read::load(&file);
    }
    let mut text = Vec::new();
    Pipe(file).read_to_end(&mut text).map(|_| text)
}

/// The path `-` is standard input. Diagnostics call the text `name`.
pub fn read_source(path: &Path, name: &str) -> Outcome<Arc<Source>> {
    match if path == "-" { as_file(io::stdin()) } else { open(path, false) }.and_then(all_of) {
        Ok(text) => Ok(Source::new(name, text, 1)),
        Err(_) if path.is_dir() => fail(format!("cannot read '{name}': it is a folder; name a .mlir file in it")),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            fail(format!("cannot read '{name}': there is no such file{}", hint(path)))
        }
        Err(error) => Err(Failure::of_io(&format!("read '{name}'"), error)),
    }
}

fn hint(path: &Path) -> String {
    let absolute = std::path::absolute(path).unwrap_or_default();
    let folder = absolute.parent().unwrap_or(&absolute);
    let neighbours = folder.read_dir().into_iter().flatten().flatten();
    let neighbours: Vec<String> = neighbours.map(|entry| entry.file_name().to_string_lossy().into()).collect();
    suggestion(&path.file_name().unwrap_or_default().to_string_lossy(), neighbours.iter().map(String::as_str), 0.8)
        .unwrap_or_else(|| format!("; check the path, which leads to '{}'", folder.display()))
}

/// The parts between the markers. A longer run of dashes is only a comment.
pub fn split<'s>(whole: &'s Source, marker: &'s [u8]) -> impl Iterator<Item = Arc<Source>> + 's {
    let text = &whole.text;
    let markers = memchr::memmem::find_iter(text, marker).filter(|at| text.get(at + marker.len()) != Some(&b'-'));
    let (mut start, mut line) = (0, 1u32);
    markers.chain([text.len()]).map(move |end| {
        let part = Source::new(&whole.name, &text[start..end], line);
        line = line.saturating_add(memchr::memchr_iter(b'\n', &part.text).count() as u32);
        start = end + marker.len();
        part
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_keep_their_line_numbers() {
        let whole = Source::new("", "a\n// --\nb\n// ---\n// --", 1);
        let parts: Vec<_> = split(&whole, b"// --").map(|part| (part.text.clone(), part.first_line)).collect();
        assert_eq!(parts, [(b"a\n".to_vec(), 1), (b"\nb\n// ---\n".to_vec(), 2), (Vec::new(), 5)]);
    }
}
