//! How a job ends badly.

use rewright_ir::{Cause, Diagnostic, Fault};
use std::any::Any;
use std::io;

pub enum Failure {
    /// Something to tell the user.
    Error(Box<Diagnostic>),
    /// An exception of the host, on its way back there.
    Host(Box<dyn Any + Send>),
    /// The job must start again where there is Python.
    NeedsHost,
    /// The reader of the output went away.
    PipeClosed,
}

pub type Outcome<T> = Result<T, Failure>;

pub fn fail<T>(message: impl AsRef<str>) -> Outcome<T> {
    Err(Diagnostic::error(message).into())
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Failure {
        Failure::Error(diagnostic.into())
    }
}

/// For a fault that is about no module.
impl From<Fault> for Failure {
    fn from(fault: Fault) -> Failure {
        match fault.0.map(|error| (error.cause, error.message)) {
            Some((Cause::Host(exception), _)) => Failure::Host(exception),
            Some((Cause::Input | Cause::Usage, message)) => Diagnostic::error(message).into(),
            _ => Failure::NeedsHost,
        }
    }
}

/// The host's reason for ending a wait, inside an `io::Error`.
#[derive(Debug)]
struct Interruption(parking_lot::Mutex<Option<Box<dyn Any + Send>>>);

impl std::fmt::Display for Interruption {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("interrupted")
    }
}

impl std::error::Error for Interruption {}

/// Makes a system call that can wait for ever, such as on a pipe, so that Ctrl-C ends it.
pub fn interruptibly<T>(mut call: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    loop {
        if let Err(Failure::Host(reason)) = rewright_vm::context().host.poll().map_err(Failure::from) {
            return Err(io::Error::other(Interruption(Some(reason).into())));
        }
        match call() {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => return result,
        }
    }
}

impl Failure {
    /// `doing` completes "cannot ...".
    pub fn of_io(doing: &str, error: io::Error) -> Failure {
        let interruption = error.get_ref().and_then(|inner| inner.downcast_ref::<Interruption>());
        if let Some(reason) = interruption.and_then(|interruption| interruption.0.lock().take()) {
            return Failure::Host(reason);
        } else if error.kind() == io::ErrorKind::BrokenPipe {
            return Failure::PipeClosed;
        }
        let cause = error.to_string();
        Diagnostic::error(format!("cannot {doing}: {}", cause.split(" (os error").next().unwrap_or_default())).into()
    }
}
