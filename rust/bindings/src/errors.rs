//! Faults, failures and diagnostics to and from Python's objects.

use crate::registry::named;
use crate::session::NO_MODULE;
use pyo3::exceptions::{PyBrokenPipeError, PyException, PyValueError};
use pyo3::prelude::*;
use rewright_ir::{Cause, Diagnostic, Fault, Ir, Place, Res, Severity};
use rewright_job::{Failure, Outcome};
use std::any::Any;

fn raised<'py>(py: Python<'py>, class: &str, argument: impl IntoPyObject<'py>) -> PyErr {
    named(py, class).and_then(|class| class.call1((argument,))).map_or_else(|failure| failure, PyErr::from_value)
}

/// One of the package's exceptions, by its name.
pub fn error(py: Python<'_>, class: &str, message: &str) -> PyErr {
    raised(py, class, message)
}

/// The package's `Diagnostic`.
pub struct Said(pub Diagnostic);

impl<'py> IntoPyObject<'py> for Said {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let Diagnostic { severity, message, place, notes } = self.0;
        let place = place.map(|Place { file, line, column, excerpt }| {
            let (excerpt, caret) = excerpt.unzip();
            named(py, "Place")?.call1((file, line, column, excerpt, caret.unwrap_or(0)))
        });
        let notes: Vec<Said> = notes.into_iter().map(Said).collect();
        named(py, "Diagnostic")?.call1((message, severity.name(), place.transpose()?, notes))
    }
}

impl FromPyObject<'_, '_> for Said {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Said> {
        let field = |name| object.getattr(name);
        let lossy = |text: Bound<'_, PyAny>| text.str().map(|text| text.to_string_lossy().into_owned());
        let severity = Severity::named(field("severity")?.extract()?);
        type PlaceFields<'py> = (Bound<'py, PyAny>, u32, u32, Option<String>, usize);
        let place: Option<PlaceFields> = field("place")?.extract()?;
        let place = place.map(|(file, line, column, excerpt, caret)| {
            lossy(file).map(|file| Place { file, line, column, excerpt: excerpt.map(|excerpt| (excerpt, caret)) })
        });
        Ok(Said(Diagnostic {
            severity: severity
                .ok_or_else(|| PyValueError::new_err("the severity is error, warning, remark or note"))?,
            message: lossy(field("message")?)?,
            place: place.transpose()?,
            notes: field("notes")?.extract::<Vec<Said>>()?.into_iter().map(|note| note.0).collect(),
        }))
    }
}

/// The text of anything that has the fields of a diagnostic.
#[pyfunction]
pub fn render(diagnostic: Said) -> String {
    diagnostic.0.to_string()
}

fn own_exception(py: Python<'_>, exception: Box<dyn Any + Send>) -> PyErr {
    exception.downcast::<PyErr>().map_or_else(|_| error(py, "Error", "unknown failure"), |known| *known)
}

pub fn to_exception(py: Python<'_>, fault: Fault, ir: &Ir) -> PyErr {
    let Some(mut fault) = fault.0 else {
        return error(py, "NoMatch", "a guard failed; outside a rule, test `value.op` or `value.splat` instead");
    };
    let frames: Vec<_> = fault.trace.iter().rev().map(|frame| (frame.file, frame.line, frame.function)).collect();
    match std::mem::replace(&mut fault.cause, Cause::Input) {
        Cause::Io(failure) => failure.into(),
        Cause::Host(exception) => {
            let exception = own_exception(py, exception);
            if fault.offset.is_some() && exception.is_instance_of::<PyException>(py) {
                fault.message = "raised for this op".into();
                let _ = exception.value(py).call_method1("add_note", (Said(fault.diagnostic(&ir.source)),));
            }
            exception
        }
        Cause::Usage if !frames.is_empty() => {
            let diagnostic = Said(fault.diagnostic(&ir.source));
            let report = named(py, "staged_failure").and_then(|report| report.call1((diagnostic, frames)));
            report.map_or_else(|failure| failure, PyErr::from_value)
        }
        Cause::Usage if fault.offset.is_none() => error(py, "Error", &rewright_ir::abridged(&fault.message)),
        _ => raised(py, "Error", Said(fault.diagnostic(&ir.source))),
    }
}

pub fn to_fault(py: Python<'_>, exception: PyErr) -> Fault {
    if named(py, "NoMatch").is_ok_and(|class| exception.is_instance(py, &class)) {
        return Fault::NO_MATCH;
    }
    Fault::new(Cause::Host(Box::new(exception)), "")
}

pub trait OrRaise<T> {
    /// For work that touches no module.
    fn or_raise(self, py: Python<'_>) -> PyResult<T>;
}

impl<T> OrRaise<T> for Res<T> {
    fn or_raise(self, py: Python<'_>) -> PyResult<T> {
        self.map_err(|fault| to_exception(py, fault, &NO_MODULE))
    }
}

impl<T> OrRaise<T> for Outcome<T> {
    fn or_raise(self, py: Python<'_>) -> PyResult<T> {
        self.map_err(|failure| match failure {
            Failure::Error(diagnostic) => raised(py, "Error", Said(*diagnostic)),
            Failure::Host(exception) => own_exception(py, exception),
            Failure::PipeClosed => PyBrokenPipeError::new_err(()),
            Failure::NeedsHost => error(py, "Error", "a guard failed outside a rule"),
        })
    }
}
