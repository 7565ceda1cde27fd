//! `loc(...)`.

use super::{Parsed, Parser};
use crate::{Attr, Data};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Location {
    Known(Attr),
    /// It names an alias that is not defined yet. Read it again at this offset once the whole file is read.
    Later(usize),
}

impl Parser<'_> {
    /// At `loc`.
    pub fn location(&mut self) -> Parsed<Location> {
        let start = self.pos;
        Ok(match self.partial_location()? {
            (location, None) => Location::Known(location),
            _ => Location::Later(start),
        })
    }

    /// As `location`, but an alias that is still undefined is an error.
    pub fn known_location(&mut self) -> Parsed<Attr> {
        match self.partial_location()? {
            (location, None) => Ok(location),
            (_, Some(sigil)) => self.undefined_alias(sigil),
        }
    }

    /// The location, and where it first names an alias that has no value yet.
    fn partial_location(&mut self) -> Parsed<(Attr, Option<usize>)> {
        self.expect_token("loc")?;
        self.expect(b'(')?;
        let outer = self.aliases.missing.take();
        let location = self.location_body();
        let missing = std::mem::replace(&mut self.aliases.missing, outer);
        let location = location?;
        self.expect(b')')?;
        Ok((location, missing))
    }

    fn location_body(&mut self) -> Parsed<Attr> {
        self.nested(|parser| {
            let start = parser.pos;
            let data = match parser.peek() {
                b'#' => return parser.location_alias(),
                b'"' => parser.named_location()?,
                _ => match parser.word() {
                    Some("unknown") => return Ok(Attr::UNKNOWN_LOC),
                    Some("callsite") => parser.call_site()?,
                    Some("fused") => parser.fused()?,
                    _ => return parser.error_at(start, "expected a location"),
                },
            };
            parser.build(start, data)
        })
    }

    fn location_alias(&mut self) -> Parsed<Attr> {
        let start = self.pos;
        let name = self.suffix_id()?;
        match self.alias_at(start)? {
            Some(location) if location.is_location() => {
                self.check_expansion(start, location.summary().weight)?;
                Ok(location)
            }
            None if !name.contains('.') => {
                self.aliases.missing.get_or_insert(start);
                Ok(Attr::UNKNOWN_LOC)
            }
            _ => self.error_at(start, format!("expected a location, but '#{name}' is not one")),
        }
    }

    fn named_location(&mut self) -> Parsed<Data> {
        let name = Attr::byte_string(self.borrowed_string()?);
        if self.eat(b':') {
            return self.file_position(name);
        }
        let mut child = Attr::UNKNOWN_LOC;
        if self.eat(b'(') {
            child = self.location_body()?;
            self.expect(b')')?;
        }
        Ok(Data::NameLoc { name, child })
    }

    /// `1`, `1:2`, `1:2 to :5` or `1:2 to 3:4`.
    fn file_position(&mut self, file: Attr) -> Parsed<Data> {
        let line = self.small_count("a line number")?;
        let (mut column, mut end) = (0, None);
        if self.eat(b':') {
            column = self.small_count("a column number")?;
            if self.eat_token("to") {
                let end_line = if self.peek() == b':' { line } else { self.small_count("a line number")? };
                self.expect(b':')?;
                end = Some((end_line, self.small_count("a column number")?));
            }
        }
        Ok(Data::FileLoc { file, line, column, end })
    }

    fn call_site(&mut self) -> Parsed<Data> {
        self.expect(b'(')?;
        let callee = self.location_body()?;
        self.expect_token("at")?;
        let caller = self.location_body()?;
        self.expect(b')')?;
        Ok(Data::CallSiteLoc { callee, caller })
    }

    fn fused(&mut self) -> Parsed<Data> {
        let mut metadata = Attr::NONE;
        if self.eat(b'<') {
            metadata = self.attribute()?;
            self.expect(b'>')?;
        }
        self.expect(b'[')?;
        let parts = self.list_until(b']', |parser| {
            let start = parser.pos;
            let part = parser.location_body()?;
            // Fusing copies the parts of a fused part.
            if let Data::FusedLoc { parts, .. } = part.data() {
                parser.expand(start, size_of_val(&**parts) as u64)?;
            }
            Ok(part)
        })?;
        Ok(Data::FusedLoc { parts: parts.into(), metadata })
    }
}
