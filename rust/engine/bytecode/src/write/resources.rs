//! The two sections of resources.

use super::Encoded;
use super::tables::Tables;
use crate::format::{resource, section};

use rewright_attrs::{Blob, Parser, Source};
use rewright_ir::{Res, invalid};

/// Padding is real bytes in the file, so a huge alignment would make a huge file of a small one.
const LARGEST_ALIGNMENT: usize = 1 << 16;

enum Value {
    Absent,
    /// It starts with its alignment.
    Blob(Blob),
    Bool(bool),
    String(Vec<u8>),
}

struct Group {
    is_external: bool,
    owner: String,
    entries: Vec<(String, Value)>,
}

/// `other` is the text of the resources that no attribute holds.
pub fn write(tables: &mut Tables, other: &str, file: &mut Encoded) -> Res<()> {
    let mut groups = vec![builtin_group(tables)];
    groups.extend(other_groups(other)?.into_iter().filter(|group| group.is_external || group.owner != "builtin"));
    groups.retain(|group| !group.entries.is_empty());
    groups.sort_by_key(|group| !group.is_external);
    if groups.is_empty() {
        return Ok(());
    }
    let (mut sizes, mut data, mut strictest) = (Encoded::default(), Encoded::default(), 1);
    sizes.count(groups.iter().filter(|group| group.is_external).count());
    for Group { is_external, owner, entries } in groups {
        sizes.count(if is_external { tables.string(owner.as_bytes()) } else { tables.dialects.insert_full(owner).0 });
        sizes.count(entries.len());
        for (name, value) in entries {
            let start = data.size();
            let kind = match value {
                Value::Absent => resource::BLOB,
                Value::Bool(truth) => {
                    data.put(&[truth.into()]);
                    resource::BOOL
                }
                Value::String(string) => {
                    data.count(tables.string(&string));
                    resource::STRING
                }
                Value::Blob(blob) => {
                    strictest = strictest.max(write_blob(&name, &blob, &mut data)?);
                    resource::BLOB
                }
            };
            sizes.count(tables.string(name.as_bytes()));
            sizes.count(data.size() - start);
            sizes.put(&[kind]);
        }
    }
    file.section(section::RESOURCE_SIZES, sizes);
    file.aligned_section(section::RESOURCES, data, strictest);
    Ok(())
}

/// Returns the alignment.
fn write_blob(name: &str, blob: &Blob, data: &mut Encoded) -> Res<usize> {
    let mut header = [0; 4];
    blob.read(0, &mut header);
    let alignment = u32::from_le_bytes(header) as usize;
    if alignment > LARGEST_ALIGNMENT {
        return invalid(format!(
            "resource '{name}' is aligned to more than {LARGEST_ALIGNMENT} bytes; write text instead"
        ));
    }
    data.count(alignment);
    data.count(blob.len() - header.len());
    data.align(alignment);
    data.blob(blob, header.len());
    Ok(alignment)
}

fn builtin_group(tables: &Tables) -> Group {
    let entry =
        |(name, data): (&str, Option<&Blob>)| (name.to_owned(), data.cloned().map_or(Value::Absent, Value::Blob));
    let entries = tables.prelude.resources().map(entry).collect();
    Group { is_external: false, owner: "builtin".into(), entries }
}

fn other_groups(text: &str) -> Res<Vec<Group>> {
    let source = Source::new("", text, 1);
    let (p, mut groups) = (&mut Parser::new(&source), Vec::new());
    while !p.at_end() {
        let is_external = key(p)? == "external_resources";
        each_in_braces(p, |p| {
            let (owner, mut entries) = (key(p)?, Vec::new());
            each_in_braces(p, |p| {
                entries.push((key(p)?, value(p)?));
                Ok(())
            })?;
            groups.push(Group { is_external, owner, entries });
            Ok(())
        })?;
        p.eat(b',');
    }
    Ok(groups)
}

fn each_in_braces(p: &mut Parser, mut item: impl FnMut(&mut Parser) -> Res<()>) -> Res<()> {
    p.expect(b'{')?;
    while !p.eat(b'}') {
        item(p)?;
        p.eat(b',');
    }
    Ok(())
}

fn key(p: &mut Parser) -> Res<String> {
    let name = p.resource_name()?;
    p.expect(b':')?;
    Ok(name)
}

fn value(p: &mut Parser) -> Res<Value> {
    if let Some(word) = p.word() {
        return Ok(Value::Bool(word == "true"));
    }
    let start = p.pos;
    if let Some(blob) = p.resource_data() {
        return Ok(Value::Blob(blob));
    }
    p.pos = start;
    Ok(Value::String(p.borrowed_string()?.into()))
}
