//! Resources. The builtin ones stay in the file's bytes, and all others are kept as their text.

use super::Decoder;
use super::cursor::Cursor;
use crate::format::resource;
use foldhash::HashSet;
use rewright_attrs::{Blob, Parser, Printer, Resource, Source};
use rewright_ir::Res;

impl<'a> Decoder<'_, 'a> {
    pub fn read_resources(&mut self) -> Res<()> {
        let Some([mut sizes, mut data]) = self.tables.resources else { return Ok(()) };
        let (mut text, mut names) = (Printer::default(), HashSet::default());
        let mut external_left = sizes.count()?;
        while external_left > 0 || !sizes.is_empty() {
            let is_external = external_left > 0;
            external_left -= usize::from(is_external);
            let owner = match sizes.number()? {
                index if is_external => self.tables.name(&sizes, index)?,
                index => sizes.lookup(&self.tables.dialects, index, "dialect")?,
            };
            let heading = if is_external { "{-# external_resources: {" } else { "{-# dialect_resources: {" };
            text.out.extend(heading.as_bytes());
            text.string(owner.as_bytes());
            text.out.extend(b": {");
            let is_builtin = !is_external && owner == "builtin";
            for _ in 0..sizes.count()? {
                let (index, size, kind) = (sizes.number()?, sizes.number()?, sizes.byte()?);
                let (name, mut value) = (self.tables.name(&sizes, index)?, data.take(size)?);
                self.charge(owner.len() + name.len())?;
                if !names.insert((is_external, owner, name)) || (is_builtin && kind != resource::BLOB) {
                    return sizes.damaged(format_args!("resource '{name}' is repeated, or is of the wrong kind"));
                }
                let handle = is_builtin.then(|| Resource::new(name));
                match &handle {
                    // It is declared, but its data was left out.
                    _ if value.is_empty() && !is_external => {}
                    Some(handle) => _ = handle.set_data(self.blob(&mut value)?),
                    None => self.spell_resource(name, kind, &mut value, &mut text)?,
                }
                value.finish()?;
                self.resources.extend((!is_external).then_some(handle));
            }
            text.out.extend(b"}} #-}");
            self.charge(owner.len())?;
        }
        data.finish()?;
        let source = Source::new("", text.out, 1);
        let mut p = Parser::new(&source);
        while !p.at_end() {
            p.file_metadata().or_else(|error| data.damaged(error.message))?;
        }
        *self.machine.ir.other_resources.lock() = p.other_resources();
        Ok(())
    }

    /// With its alignment in front, as text has it.
    fn blob(&self, c: &mut Cursor) -> Res<Blob> {
        let (alignment, size) = (c.small()?, c.number()?);
        c.align(alignment)?;
        Ok(Blob::in_source(&self.machine.ir.source, &alignment.to_le_bytes(), c.take(size)?.range()))
    }

    fn spell_resource(&mut self, name: &str, kind: u8, c: &mut Cursor, text: &mut Printer) -> Res<()> {
        if !text.out.ends_with(b"{") {
            text.out.push(b',');
        }
        text.string(name.as_bytes());
        text.out.push(b':');
        match kind {
            resource::BOOL => text.out.extend(c.truth()?.to_string().as_bytes()),
            resource::STRING => {
                let string = self.tables.string(c)?;
                self.charge(3 * string.len())?;
                text.string(string);
            }
            resource::BLOB => {
                text.out.extend(b"\"0x");
                self.blob(c)?.write_hex(&mut text.out)?;
                text.out.push(b'"');
            }
            _ => return c.damaged("a resource is of an unknown kind"),
        }
        Ok(())
    }
}
