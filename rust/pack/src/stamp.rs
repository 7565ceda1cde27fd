//! Tells whether anything that a pack was made from has changed, without reading it.

use serde::{Deserialize, Serialize};
use std::fs::Metadata;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use xxhash_rust::xxh3::Xxh3;

#[derive(Serialize, Deserialize, Clone)]
pub enum Watched {
    File(PathBuf),
    /// A folder on Python's path. What counts is what could add a plugin, or hide this package.
    Packages(PathBuf),
}

pub fn stamp(watched: &[Watched]) -> u64 {
    let mut hasher = Xxh3::new();
    for item in watched {
        match item {
            Watched::File(path) => path.metadata().ok().map(|file| identity(&file)).hash(&mut hasher),
            Watched::Packages(folder) => packages(folder).hash(&mut hasher),
        }
    }
    hasher.finish()
}

fn packages(folder: &Path) -> Vec<(PathBuf, Option<impl Hash + Ord + use<>>)> {
    let relevant = |entry: std::fs::DirEntry| {
        let name = PathBuf::from(entry.file_name());
        let file = match name.extension().and_then(|ending| ending.to_str()) {
            Some("dist-info" | "egg-info") => entry.path().join("entry_points.txt").metadata(),
            Some("pth" | "egg-link" | "egg") => entry.metadata(),
            None | Some("py") if name.file_stem().is_some_and(|stem| stem == "rewright") => return Some((name, None)),
            _ => return None,
        };
        Some((name, Some(identity(&file.ok()?))))
    };
    let mut found: Vec<_> = folder.read_dir().into_iter().flatten().flatten().filter_map(relevant).collect();
    found.sort();
    found
}

/// No program can set the time of the last change back, as it can that of the last modification.
#[cfg(unix)]
fn identity(file: &Metadata) -> impl Hash + Ord + use<> {
    use std::os::unix::fs::MetadataExt;
    (file.len(), file.ino(), file.modified().ok(), file.ctime(), file.ctime_nsec())
}

#[cfg(not(unix))]
fn identity(file: &Metadata) -> impl Hash + Ord + use<> {
    (file.len(), file.modified().ok(), file.created().ok())
}
