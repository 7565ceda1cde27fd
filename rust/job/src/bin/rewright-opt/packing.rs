//! Finds the pack of the built-in definitions, and has Python make it if there is none that is still right.

use crate::python::Python;
use rewright_pack::{Pack, Shelf, Watched, cache_folder, stamp};
use std::env;

/// These decide what Python imports.
const VARIABLES: [&str; 5] = ["PYTHONPATH", "PYTHONHOME", "PYTHONNOUSERSITE", "PYTHONUSERBASE", "PYTHONSAFEPATH"];

/// None if the job is for Python.
pub fn pack(python: &Python) -> Option<Pack> {
    let is_relative =
        env::var_os("PYTHONPATH").is_some_and(|all| env::split_paths(&all).any(|path| path.is_relative()));
    let here = is_relative.then(|| env::current_dir().ok());
    let shelf = Shelf::new(cache_folder()?, (&python.program, VARIABLES.map(env::var_os), here));
    let (file, start) = shelf.take().or_else(|| make(python, &shelf).and_then(|()| shelf.take()))?;
    Pack::open(&file.leak()[start..])
}

/// The stamp is taken first, so a pack of files that change meanwhile is stale from the start. Where plugins are
/// installed the pack is empty, which saves asking again.
fn make(python: &Python, shelf: &Shelf) -> Option<()> {
    let sources = String::from_utf8(shelf.is_writable().then(|| python.ask("_sources"))??).ok()?;
    let mut watched = vec![Watched::File(python.program.clone()), Watched::File(python.command.clone())];
    for source in sources.split_terminator('\0') {
        let (kind, path) = source.split_once(' ')?;
        watched.push(if kind == "file" { Watched::File(path.into()) } else { Watched::Packages(path.into()) });
    }
    let stamped = stamp(&watched);
    shelf.put(&watched, stamped, &python.ask("_pack")?).ok()
}
