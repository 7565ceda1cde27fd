//! Why something stopped: a failed guard, which is free, or an error.

use crate::ir::{Ir, OpId};
use crate::vm::Function;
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
    Io(std::io::Error),
}

pub struct Error {
    pub cause: Cause,
    pub message: String,
    /// Where in the module's source.
    pub offset: Option<u32>,
    pub notes: Vec<(Option<u32>, String)>,
    /// The staged functions that were running, innermost first, with their lines.
    pub trace: Vec<(&'static Function, u32)>,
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
        self.about_named(&ir.def(op).name, ir.op(op).offset.get())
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

/// The text, cut in the middle if it is too long to read.
pub fn abridged(text: &str) -> String {
    const HALF: usize = 400;
    if text.len() <= 2 * HALF {
        return text.into();
    }
    format!("{} ... {}", &text[..text.floor_char_boundary(HALF)], &text[text.floor_char_boundary(text.len() - HALF)..])
}

/// `file:line:col: severity: message`, with the line and a caret.
pub fn diagnostic(source: &Source, offset: Option<u32>, severity: &str, message: &str) -> String {
    let message = abridged(message);
    let Some(offset) = offset.map(|offset| offset as usize).filter(|&offset| offset <= source.text.len()) else {
        return format!("{severity}: {message}");
    };
    let (line, column) = source.line_column(offset);
    let (excerpt, caret) = source.excerpt(offset);
    let margin: String = excerpt.chars().take(caret).map(|c| if c == '\t' { c } else { ' ' }).collect();
    format!("{}:{line}:{column}: {severity}: {message}\n{excerpt}\n{margin}^", source.name)
}

impl Error {
    pub fn render(&self, source: &Source) -> String {
        let mut text = diagnostic(source, self.offset, "error", &self.message);
        if let Some(note) = self.offset.and_then(|offset| crate::text::invisible(source.text.get(offset as usize..)?)) {
            text += &format!("\nnote: {note}");
        }
        for (offset, note) in &self.notes {
            text += "\n";
            text += &diagnostic(source, *offset, "note", note);
        }
        text
    }
}
