//! Cuts a file into its sections, and those into the entries that ops refer to by number.

use super::cursor::Cursor;
use crate::format::{BUILTIN_VERSION, VERSION, section, since};
use rewright_attrs::BYTECODE_MAGIC;
use rewright_ir::{Res, invalid};
use rewright_vm::{Question, ask};

#[derive(Clone, Copy)]
pub struct OpName<'a> {
    pub dialect: &'a str,
    pub name: &'a str,
    /// Whether the writer knew the op, and so stored its properties in the op's own layout.
    pub was_registered: bool,
}

/// A type or an attribute.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub dialect: &'a str,
    pub is_text: bool,
    pub bytes: Cursor<'a>,
}

#[derive(Default)]
pub struct Tables<'a> {
    pub version: u64,
    /// Whether a release after MLIR 22 wrote it.
    pub is_later: bool,
    pub strings: Vec<&'a [u8]>,
    pub dialects: Vec<&'a str>,
    pub op_names: Vec<OpName<'a>>,
    /// Attributes, then types.
    pub entries: [Vec<Entry<'a>>; 2],
    pub properties: Vec<Cursor<'a>>,
    pub ops: Cursor<'a>,
    /// Their sizes, and their data.
    pub resources: Option<[Cursor<'a>; 2]>,
}

const LONGEST_NAME: usize = 1024;

impl<'a> Tables<'a> {
    pub fn read(bytes: &'a [u8]) -> Res<Tables<'a>> {
        let mut file = Cursor::new(bytes);
        file.take(BYTECODE_MAGIC.len() as u64)?;
        let version = file.number()?;
        if version > VERSION {
            return invalid(format!(
                "this bytecode has version {version}, and the newest that can be read is {VERSION}; \
                 write it with --emit-bytecode-version={VERSION}, or as text"
            ));
        }
        let _producer = file.until_zero()?;
        let mut sections = [None; section::COUNT];
        while !file.is_empty() {
            let (id, contents) = file.section()?;
            match sections.get_mut(usize::from(id)) {
                Some(place @ None) => *place = Some(contents),
                _ => return contents.damaged(format_args!("section {id} is unknown or repeated")),
            }
        }
        let required = |id: u8| {
            sections[usize::from(id)].map_or_else(|| file.damaged(format_args!("section {id} is missing")), Ok)
        };
        let mut tables = Tables { version, ops: required(section::OPS)?, ..Tables::default() };
        tables.read_strings(required(section::STRINGS)?)?;
        tables.read_dialects(required(section::DIALECTS)?)?;
        tables.read_entries(required(section::ATTRIBUTE_SIZES)?, required(section::ATTRIBUTES)?)?;
        if version >= since::PROPERTIES {
            let mut properties = required(section::PROPERTIES)?;
            if !properties.is_empty() {
                tables.properties = properties.list(Cursor::blob)?;
            }
            properties.finish()?;
        }
        if required(section::RESOURCE_SIZES).is_ok() || required(section::RESOURCES).is_ok() {
            tables.resources = Some([required(section::RESOURCE_SIZES)?, required(section::RESOURCES)?]);
        }
        Ok(tables)
    }

    pub fn string(&self, c: &mut Cursor) -> Res<&'a [u8]> {
        c.entry(&self.strings, "string").copied()
    }

    pub fn name(&self, c: &Cursor, index: u64) -> Res<&'a str> {
        let bytes = Some(*c.lookup(&self.strings, index, "string")?).filter(|bytes| bytes.len() <= LONGEST_NAME);
        let name = bytes.and_then(|bytes| std::str::from_utf8(bytes).ok());
        name.map_or_else(|| c.damaged(format_args!("a name must be UTF-8, of at most {LONGEST_NAME} bytes")), Ok)
    }

    fn read_strings(&mut self, mut c: Cursor<'a>) -> Res<()> {
        for size in c.list(Cursor::number)?.into_iter().rev() {
            let Some((0, string)) = c.take(size)?.rest().split_last() else { return c.damaged("a string has no end") };
            self.strings.push(string);
        }
        c.finish()
    }

    /// An index, and a flag if the file's version has one there.
    fn flagged_since(&self, c: &mut Cursor, version: u64) -> Res<(u64, bool)> {
        if self.version >= version { c.flagged() } else { Ok((c.number()?, false)) }
    }

    fn read_dialects(&mut self, mut c: Cursor<'a>) -> Res<()> {
        for _ in 0..c.count()? {
            let (index, has_version) = self.flagged_since(&mut c, since::DIALECT_VERSIONS)?;
            let name = self.name(&c, index)?;
            if has_version {
                let version = dialect_version(&mut c, name)?;
                self.is_later |= name == "builtin" && version > 0;
            }
            self.dialects.push(name);
        }
        if self.version >= since::OP_NAME_COUNT {
            c.count()?;
        }
        while !c.is_empty() {
            let dialect = *c.entry(&self.dialects, "dialect")?;
            for _ in 0..c.count()? {
                let (index, was_registered) = self.flagged_since(&mut c, since::PROPERTIES)?;
                self.op_names.push(OpName { dialect, name: self.name(&c, index)?, was_registered });
            }
        }
        Ok(())
    }

    fn read_entries(&mut self, mut sizes: Cursor<'a>, mut data: Cursor<'a>) -> Res<()> {
        let counts = [sizes.count()?, sizes.count()?];
        for (entries, count) in self.entries.iter_mut().zip(counts) {
            while entries.len() < count {
                let dialect = *sizes.entry(&self.dialects, "dialect")?;
                for _ in 0..sizes.count()? {
                    let (size, is_encoded) = sizes.flagged()?;
                    entries.push(Entry { dialect, is_text: !is_encoded, bytes: data.take(size)? });
                }
            }
            if entries.len() > count {
                return sizes.damaged("there are more types or attributes than it declares");
            }
        }
        sizes.finish().and(data.finish())
    }
}

/// What the version of a dialect holds is up to that dialect. Those that are known have one number.
fn dialect_version(c: &mut Cursor, name: &str) -> Res<u64> {
    let (section::DIALECT_VERSION, mut contents) = c.section()? else { return c.damaged("expected a version") };
    let newest = match name {
        "builtin" => BUILTIN_VERSION,
        _ => ask(Question::Encodings(name))?.parts::<2>()?[0].natural()?.into(),
    };
    match contents.number() {
        Ok(version) if contents.is_empty() && newest > 0 && version <= newest => Ok(version),
        _ => invalid(format!("the dialect '{name}' has a version that is not known; {}", super::AS_TEXT)),
    }
}
