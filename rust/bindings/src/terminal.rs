//! The output, the diagnostics and the progress line of the commands that are written in Python.

use crate::errors::{OrRaise, Said};
use parking_lot::Mutex;
use pyo3::prelude::*;
use pyo3::types::PyString;
use rewright_job::Output;
use std::path::{Path, PathBuf};

/// Writes all of an output. A regular file is replaced in one step.
#[pyfunction]
pub fn write_file(py: Python<'_>, path: PathBuf, data: &[u8]) -> PyResult<()> {
    let write = || {
        let mut output = Output::open(&path, Path::new(""))?;
        output.put(data)?;
        output.finish()
    };
    py.detach(write).or_raise(py)
}

#[pyfunction]
pub fn report(diagnostic: Said) {
    rewright_job::report(&diagnostic.0);
}

#[pyfunction]
pub fn report_text(text: &Bound<'_, PyString>) {
    rewright_job::report_text(&text.to_string_lossy());
}

#[pyfunction]
pub fn suggestion(name: &Bound<'_, PyString>, known: Vec<String>, cutoff: f64) -> String {
    rewright_job::suggestion(&name.to_string_lossy(), known.iter().map(String::as_str), cutoff).unwrap_or_default()
}

#[pyclass(frozen, module = "rewright._core")]
pub struct Progress(Mutex<Option<rewright_job::Progress>>);

#[pymethods]
impl Progress {
    #[new]
    fn new(label: &Bound<'_, PyString>) -> Progress {
        Progress(Some(rewright_job::Progress::start(&label.to_string_lossy())).into())
    }

    fn set_label(&self, label: &Bound<'_, PyString>) {
        self.0.lock().iter().for_each(|progress| progress.set_label(label.to_string_lossy().into()));
    }

    fn stop(&self) {
        *self.0.lock() = None;
    }
}
