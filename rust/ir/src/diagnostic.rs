//! What is said to the user. It is a record until it is printed.

use rewright_attrs::Source;
use std::borrow::Cow;
use std::fmt::{self, Write};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Severity {
    Error,
    Warning,
    Remark,
    Note,
}

impl Severity {
    pub fn name(self) -> &'static str {
        ["error", "warning", "remark", "note"][self as usize]
    }

    pub fn named(name: &str) -> Option<Severity> {
        let all = [Severity::Error, Severity::Warning, Severity::Remark, Severity::Note];
        all.into_iter().find(|severity| severity.name() == name)
    }
}

#[derive(Clone, PartialEq, Debug)]
pub struct Place {
    pub file: String,
    /// Lines and columns count from 1, and are 0 where they are not known.
    pub line: u32,
    pub column: u32,
    /// The line's text, and how many of its characters come before the column.
    pub excerpt: Option<(String, usize)>,
}

impl Place {
    pub fn in_source(source: &Source, offset: usize) -> Option<Place> {
        if source.is_bytecode() {
            let (file, line, column) = source.origin(offset);
            return Some(Place { file: file.into(), line, column, excerpt: None });
        }
        let (line, column) = (offset <= source.text.len()).then(|| source.line_column(offset))?;
        Some(Place { file: source.name.clone(), line, column, excerpt: Some(source.excerpt(offset)) })
    }
}

#[derive(Clone, PartialEq, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub place: Option<Place>,
    pub notes: Vec<Diagnostic>,
}

impl Diagnostic {
    pub fn new(severity: Severity, message: &str) -> Diagnostic {
        Diagnostic { severity, message: abridged(message), place: None, notes: Vec::new() }
    }

    pub fn error(message: impl AsRef<str>) -> Diagnostic {
        Diagnostic::new(Severity::Error, message.as_ref())
    }

    pub fn at(source: &Source, offset: Option<u32>, severity: Severity, message: &str) -> Diagnostic {
        let place = offset.and_then(|offset| Place::in_source(source, offset as usize));
        Diagnostic { place, ..Diagnostic::new(severity, message) }
    }

    /// `file:line:col: severity: message`, with the line and a caret, and then the notes.
    pub fn render(&self, in_colour: bool) -> String {
        let style = |code: &str| if in_colour { format!("\x1b[{code}m") } else { String::new() };
        let mut text = style("1");
        if let Some(Place { file, line, column, .. }) = &self.place {
            text += &printable(file);
            [line, column].into_iter().filter(|&&number| number > 0).for_each(|number| _ = write!(text, ":{number}"));
            text += ": ";
        }
        let colour = style(["1;31", "1;35", "1;34", "1;36"][self.severity as usize]);
        let _ = write!(text, "{colour}{}: {}{}", self.severity.name(), style("0"), printable(&self.message));
        if let Some(Place { excerpt: Some((excerpt, caret)), column, .. }) = &self.place {
            let _ = write!(text, "\n{}", printable(excerpt));
            if *column > 0 {
                let _ = write!(text, "\n{:caret$}{}^{}", "", style("1;32"), style("0"));
            }
        }
        self.notes.iter().for_each(|note| _ = write!(text, "\n{}", note.render(in_colour)));
        text
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.render(false))
    }
}

/// The text with its control characters spelled as MLIR's escapes, so that it cannot command a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_command = |c: char| c.is_control() && c != '\n' && c != '\t';
    if !text.contains(is_command) {
        return text.into();
    }
    let mut safe = String::new();
    for c in text.chars() {
        match is_command(c) {
            true => c.encode_utf8(&mut [0; 4]).bytes().for_each(|byte| _ = write!(safe, "\\{byte:02X}")),
            false => safe.push(c),
        }
    }
    safe.into()
}

/// The text, cut in the middle if it is too long to read.
pub fn abridged(text: &str) -> String {
    const HALF: usize = 400;
    if text.len() <= 2 * HALF {
        return text.into();
    }
    format!("{} ... {}", &text[..text.floor_char_boundary(HALF)], &text[text.floor_char_boundary(text.len() - HALF)..])
}
