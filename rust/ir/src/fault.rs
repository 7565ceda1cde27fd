//! Why something stopped: a failed guard, which is free, or an error.

use crate::{Diagnostic, Ir, OpId, Severity};
use rewright_attrs::{Source, SyntaxError};
use std::any::Any;

pub type Res<T> = Result<T, Fault>;

pub struct Fault(pub Option<Box<Error>>);

pub enum Cause {
    /// The IR or its text is wrong.
    Input,
    /// A staged function or a call to the API is wrong.
    Usage,
    /// An exception of the host, on its way back there.
    Host(Box<dyn Any + Send>),
    /// The work needs plain Python, which this process does not have.
    NeedsHost,
    Io(std::io::Error),
}

pub struct Error {
    pub cause: Cause,
    pub message: String,
    /// Where in the module's source.
    pub offset: Option<u32>,
    pub notes: Vec<(Option<u32>, String)>,
    /// The staged functions that were running, innermost first.
    pub trace: Vec<Frame>,
}

pub struct Frame {
    pub function: &'static str,
    pub file: &'static str,
    pub line: u32,
}

impl Fault {
    pub const NO_MATCH: Fault = Fault(None);

    #[cold]
    pub fn new(cause: Cause, message: impl Into<String>) -> Fault {
        let error = Error { cause, message: message.into(), offset: None, notes: Vec::new(), trace: Vec::new() };
        Fault(Some(Box::new(error)))
    }

    pub fn is_no_match(&self) -> bool {
        self.0.is_none()
    }

    /// Places the error, unless it has a place already.
    pub fn at(mut self, offset: u32) -> Fault {
        if let Some(error) = &mut self.0 {
            error.offset.get_or_insert(offset);
        }
        self
    }

    pub fn note(mut self, offset: Option<u32>, message: impl Into<String>) -> Fault {
        if let Some(error) = &mut self.0 {
            error.notes.push((offset, message.into()));
        }
        self
    }

    /// Makes it a complaint about `op`, whatever went wrong while the op was examined.
    #[cold]
    pub fn about(self, ir: &Ir, op: OpId) -> Fault {
        self.about_named(ir.name(op), ir.op(op).offset.get())
    }

    #[cold]
    pub fn about_named(self, name: &str, offset: u32) -> Fault {
        let mut fault = if self.is_no_match() { Fault::new(Cause::Input, "is malformed") } else { self };
        if let Some(error) = fault.0.as_mut().filter(|error| error.offset.is_none()) {
            error.message = match error.cause {
                Cause::Input => format!("'{name}' op {}", error.message),
                Cause::Usage => format!("'{name}' op is malformed: {}", error.message),
                _ => return fault,
            };
            error.cause = Cause::Input;
        }
        fault.at(offset)
    }
}

pub fn usage<T>(message: impl Into<String>) -> Res<T> {
    Err(Fault::new(Cause::Usage, message))
}

pub fn invalid<T>(message: impl Into<String>) -> Res<T> {
    Err(Fault::new(Cause::Input, message))
}

impl From<Box<SyntaxError>> for Fault {
    #[cold]
    fn from(error: Box<SyntaxError>) -> Fault {
        Fault::new(Cause::Input, error.message).at(error.offset as u32)
    }
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Fault {
        Fault::new(Cause::Io(error), "")
    }
}

impl Error {
    pub fn diagnostic(&self, source: &Source) -> Diagnostic {
        let mut diagnostic = Diagnostic::at(source, self.offset, Severity::Error, &self.message);
        let here = self.offset.filter(|_| !source.is_bytecode()).and_then(|offset| source.text.get(offset as usize..));
        diagnostic.notes.extend(here.and_then(invisible).map(|note| Diagnostic::new(Severity::Note, &note)));
        let notes = self.notes.iter().map(|(offset, note)| Diagnostic::at(source, *offset, Severity::Note, note));
        diagnostic.notes.extend(notes);
        diagnostic
    }
}

/// A note on the first character, if it is one that an excerpt does not show, such as a no-break space.
fn invisible(bytes: &[u8]) -> Option<String> {
    let first = bytes[..bytes.len().min(4)].utf8_chunks().next()?.valid().chars().next()?;
    let is_blank = first.is_whitespace() || first.is_control() || matches!(first, '\u{200B}'..='\u{200F}' | '\u{FEFF}');
    let what = if first == '\x1B' { "the start of a terminal's colour code" } else { "an invisible character" };
    (is_blank && !first.is_ascii_whitespace())
        .then(|| format!("there is {what} here, U+{:04X}; delete it, or put a plain space", first as u32))
}
