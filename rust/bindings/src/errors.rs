//! Faults to and from Python's exceptions.

use crate::registry::named;
use crate::session::NO_MODULE;
use pyo3::prelude::*;
use rewright_ir::{Cause, Fault, Ir, Res};

/// One of the package's exceptions, by its name.
pub fn error(py: Python<'_>, class: &str, message: &str) -> PyErr {
    named(py, class).and_then(|class| class.call1((message,))).map_or_else(|failure| failure, PyErr::from_value)
}

pub fn to_exception(py: Python<'_>, fault: Fault, ir: &Ir) -> PyErr {
    let Some(mut fault) = fault.0 else {
        return error(py, "NoMatch", "a guard failed; outside a rule, test `value.op` or `value.splat` instead");
    };
    let frames = fault.trace.iter().rev().map(|frame| (frame.file, frame.line, frame.function));
    let frames: Vec<_> = frames.collect();
    match std::mem::replace(&mut fault.cause, Cause::Input) {
        Cause::Io(failure) => failure.into(),
        Cause::Host(exception) => {
            let exception =
                exception.downcast::<PyErr>().map_or_else(|_| error(py, "Error", "unknown failure"), |known| *known);
            if fault.offset.is_some() && exception.is_instance_of::<pyo3::exceptions::PyException>(py) {
                fault.message = "raised for this op".into();
                let _ = exception.value(py).call_method1("add_note", (fault.diagnostic(&ir.source).to_string(),));
            }
            exception
        }
        Cause::Usage if !frames.is_empty() => {
            let report = named(py, "staged_failure")
                .and_then(|report| report.call1((fault.diagnostic(&ir.source).to_string(), frames)));
            report.map_or_else(|failure| failure, PyErr::from_value)
        }
        Cause::Usage if fault.offset.is_none() => error(py, "Error", &rewright_ir::abridged(&fault.message)),
        _ => error(py, "Error", &fault.diagnostic(&ir.source).to_string()),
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
