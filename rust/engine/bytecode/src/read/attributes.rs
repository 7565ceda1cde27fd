//! Finds a type or attribute by its number, and decodes those that are text or belong to a dialect.

use super::cursor::Cursor;
use super::tables::Entry;
use super::{AS_TEXT, Decoder, too_large};
use rewright_attrs::{Attr, Data, MAX_DEPTH, Parser, Source};
use rewright_ir::{Res, abridged, deep, invalid, usage};
use rewright_vm::{Question, Val, ask};

impl<'a> Decoder<'_, 'a> {
    pub fn attribute(&mut self, c: &mut Cursor) -> Res<Attr> {
        let index = c.number()?;
        self.numbered(c, index, false)
    }

    pub fn ty(&mut self, c: &mut Cursor) -> Res<Attr> {
        let index = c.number()?;
        self.numbered(c, index, true)
    }

    pub fn location(&mut self, c: &mut Cursor) -> Res<Attr> {
        let attr = self.attribute(c)?;
        if attr.is_location() { Ok(attr) } else { c.damaged("expected a location") }
    }

    #[inline]
    pub fn numbered(&mut self, c: &Cursor, index: u64, is_type: bool) -> Res<Attr> {
        let table = usize::from(is_type);
        let known = *c.lookup(&self.decoded[table], index, if is_type { "type" } else { "attribute" })?;
        if known.is_some() {
            return Ok(known);
        } else if self.depth >= MAX_DEPTH {
            return c.damaged(format_args!("an attribute holds itself, or nests deeper than {MAX_DEPTH} levels"));
        }
        self.machine.tick()?;
        self.depth += 1;
        let attr = deep(|| self.decode(self.tables.entries[table][index as usize], is_type))?;
        self.depth -= 1;
        if attr.weight() > self.heaviest {
            return too_large();
        }
        self.decoded[table][index as usize] = attr;
        Ok(attr)
    }

    fn decode(&mut self, Entry { dialect, is_text, bytes: mut c }: Entry<'a>, is_type: bool) -> Res<Attr> {
        // An entry that holds itself is decoded again at each level.
        self.charge(c.rest().len())?;
        let attr = match dialect {
            _ if is_text => self.parse(c.until_zero()?, is_type)?,
            "builtin" if is_type => self.builtin_type(&mut c)?,
            "builtin" => self.builtin_attribute(&mut c)?,
            _ => self.of_dialect(dialect, &mut c, is_type)?,
        };
        c.finish().map(|()| attr)
    }

    fn parse(&mut self, text: &[u8], is_type: bool) -> Res<Attr> {
        let source = Source::new("", text, 1);
        let mut p = Parser::new(&source);
        let parsed = if is_type { p.ty() } else { p.attribute() };
        let problem = match parsed {
            Ok(_) if !p.at_end() => "there is text after its end".into(),
            Ok(_) if p.names_resources() => "a resource cannot be named from inside text".into(),
            Ok(attr) => return self.charge(attr.weight() as usize).map(|()| attr),
            Err(error) => error.message,
        };
        invalid(format!("cannot read '{}' in the bytecode: {problem}", abridged(&String::from_utf8_lossy(text))))
    }

    /// The host lists the fields, and has a function that spells them as text.
    fn of_dialect(&mut self, dialect: &str, c: &mut Cursor<'a>, is_type: bool) -> Res<Attr> {
        let (code, what) = (c.number()?, if is_type { "type" } else { "attribute" });
        let [_newest_version, encodings] = ask(Question::Encodings(dialect))?.parts()?;
        for encoding in encodings.each::<_, Vec<_>>(Val::parts)? {
            let [kind, number, fields, spell] = encoding;
            if kind.text()? == what && u64::from(number.natural()?) == code {
                let values: Vec<Val> = fields.each(|field| self.field(field.text()?, c))?;
                let text = self.machine.call(spell.function()?, &values)?.text()?;
                return self.parse(text.as_bytes(), is_type);
            }
        }
        invalid(format!(
            "the dialect '{dialect}' has its own encoding for {what} {code}, which is not known; {AS_TEXT}"
        ))
    }

    fn field(&mut self, kind: &str, c: &mut Cursor<'a>) -> Res<Val> {
        if let Some(item) = kind.strip_suffix("[]") {
            return c.list(|c| self.field(item, c)).map(Val::tuple);
        }
        Ok(match kind {
            "unsigned" => num_bigint::BigInt::from(c.number()?).into(),
            "signed" => c.signed()?.into(),
            "f64" => Attr::new(Data::Float { ty: Attr::F64, bits: (c.signed()? as u64).into() }).into(),
            "type" | "attribute" => {
                let attr = if kind == "type" { self.ty(c)? } else { self.attribute(c)? };
                self.charge(attr.weight() as usize)?;
                attr.into()
            }
            _ => return usage(format!("a bytecode encoding cannot have a field of kind '{kind}'")),
        })
    }
}
