//! The cache folder, for the programs that Python keeps there.

use pyo3::prelude::*;
use rewright_pack::{Shelf, stamp};
use std::path::PathBuf;

#[pyfunction]
pub fn set_caches(on: bool) {
    rewright_ir::set_caches(on);
}

/// Where packs are kept, unless caches are off.
#[pyfunction]
pub fn cache_folder() -> Option<PathBuf> {
    rewright_pack::cache_folder()
}

#[pyfunction]
pub fn take_pack(key: &[u8]) -> Option<Vec<u8>> {
    let (mut file, start) = Shelf::new(cache_folder()?, key).take()?;
    Some(file.split_off(start))
}

/// Whether it was stored. The folder may be full or read-only.
#[pyfunction]
pub fn put_pack(key: &[u8], contents: &[u8]) -> bool {
    cache_folder().is_some_and(|folder| Shelf::new(folder, key).put(&[], stamp(&[]), contents).is_ok())
}

#[pyfunction]
pub fn digest(data: &[u8]) -> Vec<u8> {
    rewright_pack::digest(data).to_vec()
}
