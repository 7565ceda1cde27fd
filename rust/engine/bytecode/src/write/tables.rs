//! Numbers strings, types and attributes, and encodes each once.
//!
//! The format takes the text of any of them. Only what is large, frequent, or has an identity is encoded otherwise.

use super::Encoded;
use crate::format::{attribute, section};
use foldhash::HashMap;
use rewright_attrs::{Attr, Data, Numbering, Prelude, Printer};
use rewright_ir::{Res, abridged, deep, invalid};

#[derive(Default)]
struct Entries {
    numbers: HashMap<Attr, usize>,
    sizes: Encoded,
    data: Encoded,
}

#[derive(Default)]
pub struct Tables {
    strings: Numbering<Vec<u8>>,
    /// The first is `builtin`, to which all types and attributes are assigned, since text names its own dialect.
    pub dialects: Numbering<String>,
    /// Only its resources are used.
    pub prelude: Prelude,
    /// Attributes, then types.
    entries: [Entries; 2],
}

impl Tables {
    pub fn string(&mut self, bytes: &[u8]) -> usize {
        self.strings.insert_full(bytes.into()).0
    }

    pub fn attribute(&mut self, attr: Attr) -> Res<usize> {
        self.number(attr, false)
    }

    pub fn ty(&mut self, ty: Attr) -> Res<usize> {
        self.number(ty, true)
    }

    fn number(&mut self, attr: Attr, is_type: bool) -> Res<usize> {
        if let Some(&number) = self.entries[usize::from(is_type)].numbers.get(&attr) {
            return Ok(number);
        }
        let mut out = Encoded::default();
        let is_encoded = !is_type && deep(|| self.encode(attr, &mut out))?;
        if !is_encoded {
            out.put(&text_of(attr)?);
            out.put(&[0]);
        }
        let entries = &mut self.entries[usize::from(is_type)];
        let number = entries.numbers.len();
        entries.numbers.insert(attr, number);
        entries.sizes.flagged(out.size(), is_encoded);
        entries.data.append(out);
        Ok(number)
    }

    fn attributes(&mut self, items: &[Attr], out: &mut Encoded) -> Res<()> {
        items.iter().try_for_each(|&item| self.attribute(item).map(|number| out.count(number)))
    }

    /// False if it is to be written as text.
    fn encode(&mut self, attr: Attr, out: &mut Encoded) -> Res<bool> {
        match attr.data() {
            _ if attr.is_type() => {
                out.number(attribute::TYPE);
                out.count(self.ty(attr)?);
            }
            Data::Array(items) => {
                out.number(attribute::ARRAY);
                out.count(items.len());
                self.attributes(items, out)?;
            }
            Data::Dict(entries) => {
                out.number(attribute::DICTIONARY);
                out.count(entries.len());
                entries.iter().try_for_each(|&(name, value)| self.attributes(&[name, value], out))?;
            }
            Data::Str { bytes, ty: Attr::NONE } => {
                out.number(attribute::STRING);
                out.count(self.string(bytes));
            }
            // Booleans stay text, since releases of MLIR differ in how they pack them.
            Data::Dense { ty, data, .. } if ty.element().width().is_none_or(|width| width > 1) => {
                out.number(attribute::DENSE);
                out.count(self.ty(*ty)?);
                out.count(data.len());
                out.blob(data, 0);
            }
            Data::DenseResource { ty, resource } => {
                out.number(attribute::DENSE_RESOURCE);
                out.count(self.ty(*ty)?);
                out.count(self.prelude.add_resource(resource).0);
            }
            Data::Distinct { value, .. } => {
                out.number(attribute::DISTINCT);
                self.attributes(&[*value], out)?;
            }
            Data::FileLoc { file, line, column, end: None } => {
                out.number(attribute::FILE_POSITION);
                self.attributes(&[*file], out)?;
                out.number((*line).into());
                out.number((*column).into());
            }
            Data::NameLoc { name, child } => {
                out.number(attribute::NAME_LOCATION);
                self.attributes(&[*name, *child], out)?;
            }
            Data::CallSiteLoc { callee, caller } => {
                out.number(attribute::CALL_SITE);
                self.attributes(&[*callee, *caller], out)?;
            }
            Data::FusedLoc { parts, metadata } => {
                out.number(if metadata.is_some() { attribute::FUSED_WITH_METADATA } else { attribute::FUSED });
                out.count(parts.len());
                self.attributes(parts, out)?;
                self.attributes(metadata.is_some().then_some(*metadata).as_slice(), out)?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Writes the sections of types, attributes and strings, after which nothing can be numbered.
    pub fn finish(self, file: &mut Encoded) {
        let [mut sizes, mut data, mut strings] = std::array::from_fn(|_| Encoded::default());
        self.entries.iter().for_each(|entries| sizes.count(entries.numbers.len()));
        for entries in self.entries.into_iter().filter(|entries| !entries.numbers.is_empty()) {
            sizes.count(0);
            sizes.count(entries.numbers.len());
            sizes.append(entries.sizes);
            data.append(entries.data);
        }
        strings.count(self.strings.len());
        self.strings.iter().rev().for_each(|string| strings.count(string.len() + 1));
        for string in &self.strings {
            strings.put(string);
            strings.put(&[0]);
        }
        file.section(section::ATTRIBUTE_SIZES, sizes);
        file.section(section::ATTRIBUTES, data);
        file.section(section::STRINGS, strings);
    }
}

/// Each text is read on its own, so it cannot share a resource or a distinct attribute with the rest of the file.
fn text_of(attr: Attr) -> Res<Vec<u8>> {
    let mut printer = Printer::default();
    printer.attribute(attr);
    let text = printer.take().into_bytes();
    let (mut pending, mut is_tied) = (vec![attr], false);
    while let Some(inner) = pending.pop() {
        is_tied |= match inner.data() {
            Data::Opaque { text, distinct_base, .. } => *distinct_base != 0 || text.contains("dense_resource<"),
            data => matches!(data, Data::Distinct { .. } | Data::DenseResource { .. }),
        };
        inner.children(|child| pending.push(child));
    }
    if is_tied || text.contains(&0) {
        return invalid(format!(
            "bytecode cannot keep a resource, a distinct attribute or a zero byte inside '{}'; write text instead",
            abridged(&String::from_utf8_lossy(&text))
        ));
    }
    Ok(text)
}
