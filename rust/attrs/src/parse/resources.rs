//! `dense_resource<name>` and the `{-# ... #-}` section that holds the data.

use super::{Parsed, Parser};
use crate::blob::ALIGNMENT_HEADER;
use crate::print::{resource_block, resource_key};
use crate::{Attr, Blob, Data, Resource};
use std::collections::BTreeSet;

/// What the section holds besides the data of `dense_resource` attributes.
#[derive(Default)]
pub(super) struct OtherResources {
    /// The printed groups of `dialect_resources` and of `external_resources`.
    dialect_groups: Vec<String>,
    external_groups: Vec<String>,
    /// Builtin resources that opaque text names. No attribute holds them, yet they must be printed again.
    named_in_opaque_text: BTreeSet<String>,
}

impl Parser<'_> {
    pub fn resource_name(&mut self) -> Parsed<String> {
        let start = self.pos;
        let name = self.word_or_string("a resource name")?.into_owned();
        String::from_utf8(name).or_else(|_| self.error_at(start, "a resource name must be valid UTF-8"))
    }

    fn resource(&mut self) -> Parsed<Resource> {
        let name = self.resource_name()?;
        Ok(self.file.lock().resources.entry(name).or_insert_with_key(|name| Resource::new(name)).clone())
    }

    /// What follows the keyword `dense_resource`.
    pub(super) fn dense_resource(&mut self, known: Attr) -> Parsed<Data> {
        self.expect(b'<')?;
        let resource = self.resource()?;
        self.expect(b'>')?;
        Ok(Data::DenseResource { ty: self.optional_type(known)?, resource })
    }

    pub(super) fn keep_resources_named_in(&self, text: &str) {
        for after in text.split("dense_resource<").skip(1) {
            let name = after.split('>').next().unwrap_or_default().trim().trim_matches('"');
            self.file.lock().other_resources.named_in_opaque_text.insert(name.to_owned());
        }
    }

    /// At `{-#`.
    pub fn file_metadata(&mut self) -> Parsed<()> {
        self.expect_token("{-#")?;
        let mut more = self.peek() != b'#';
        while more {
            let start = self.pos;
            let is_dialect = match self.word() {
                Some("dialect_resources") => true,
                Some("external_resources") => false,
                _ => return self.error_at(start, "expected 'dialect_resources' or 'external_resources'"),
            };
            self.open_block()?;
            self.list_until(b'}', |parser| parser.resource_group(is_dialect))?;
            more = self.eat(b',');
        }
        self.expect_token("#-}")
    }

    fn open_block(&mut self) -> Parsed<()> {
        self.expect(b':')?;
        self.expect(b'{')
    }

    fn resource_group(&mut self, is_dialect: bool) -> Parsed<()> {
        let owner = self.resource_name()?;
        self.open_block()?;
        if is_dialect && owner == "builtin" {
            return self.list_until(b'}', Self::builtin_resource).map(drop);
        }
        let entries = self.list_until(b'}', Self::other_resource)?;
        let other = &mut self.file.lock().other_resources;
        let groups = if is_dialect { &mut other.dialect_groups } else { &mut other.external_groups };
        groups.extend(resource_block(4, &resource_key(&owner), &entries));
        Ok(())
    }

    /// Consumes a hexadecimal string, and gives its bytes if they start with an alignment.
    pub fn resource_data(&mut self) -> Option<Blob> {
        self.hex_string().map(|run| Blob::from_hex(self.source, run)).filter(starts_with_alignment)
    }

    /// Whether the text so far has named a builtin resource.
    pub fn names_resources(&self) -> bool {
        let file = self.file.lock();
        !file.resources.is_empty() || !file.other_resources.named_in_opaque_text.is_empty()
    }

    fn builtin_resource(&mut self) -> Parsed<()> {
        let resource = self.resource()?;
        self.expect(b':')?;
        let start = self.pos;
        let problem = match self.hex_string().map(|run| Blob::from_hex(self.source, run)) {
            None => "must be a string of \"0x\" and two hex digits for each byte",
            Some(data) if !starts_with_alignment(&data) => "must start with four bytes of alignment, a power of two",
            Some(data) if !resource.set_data(data.clone()) => "is already defined",
            Some(_) => return Ok(()),
        };
        self.error_at(start, format!("resource '{}' {problem}", resource.name()))
    }

    /// The entry as it will be printed.
    fn other_resource(&mut self) -> Parsed<String> {
        let key = resource_key(&self.resource_name()?);
        self.expect(b':')?;
        let start = self.pos;
        let end = match self.peek_word() {
            word @ ("true" | "false") => start + word.len(),
            _ if self.peek() == b'"' => self.string_end(start)?,
            _ => return self.error("expected a string, 'true' or 'false'"),
        };
        self.advance(end - start);
        let Ok(value) = std::str::from_utf8(&self.text[start..end]) else {
            return self.error_at(start, "this text is not valid UTF-8");
        };
        Ok(format!("      {key}: {value}"))
    }

    /// The parts of the resource section that no attribute holds, for `Printer::resource_section`.
    pub fn other_resources(&self) -> String {
        let file = self.file.lock();
        let other = &file.other_resources;
        let entry = |name: &String| {
            let digits = const_hex::encode_upper(file.resources.get(name)?.data()?.bytes());
            Some(format!("      {}: \"0x{digits}\"", resource_key(name)))
        };
        let named: Vec<String> = other.named_in_opaque_text.iter().filter_map(entry).collect();
        let dialect_groups: Vec<String> =
            resource_block(4, "builtin", &named).into_iter().chain(other.dialect_groups.iter().cloned()).collect();
        let sections = [
            resource_block(2, "dialect_resources", &dialect_groups),
            resource_block(2, "external_resources", &other.external_groups),
        ];
        sections.into_iter().flatten().collect::<Vec<_>>().join(",\n")
    }
}

fn starts_with_alignment(data: &Blob) -> bool {
    let mut header = [0; ALIGNMENT_HEADER];
    if data.len() < header.len() {
        return false;
    }
    data.read(0, &mut header);
    u32::from_le_bytes(header).is_power_of_two()
}
