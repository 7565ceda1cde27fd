//! How an op's declared attributes are laid out as properties.

use rewright_attrs::Attr;
use rewright_ir::{Res, usage};
use rewright_vm::schema::{OpDef, Role};

#[derive(Clone, Copy, PartialEq)]
pub enum Stored {
    Required,
    Optional,
    /// A byte that stands for a unit attribute, or for `false`.
    Flag,
    /// The sizes of this many fields.
    Segments(usize),
}

/// Each slot with its form, in the order of the file. Unless the definition says otherwise, that is TableGen's: the
/// attributes by name, where one with a default counts as optional, and then the segment sizes.
pub fn layout(def: &OpDef) -> Res<Vec<(usize, Stored)>> {
    let mut layout = Vec::new();
    if def.bytecode_properties.is_empty() {
        let slots = def.visible_slots().iter();
        let forms =
            slots.map(|slot| if slot.required && slot.default.is_none() { Stored::Required } else { Stored::Optional });
        layout.extend(forms.enumerate());
        layout.sort_by_key(|&(slot, _)| def.slots[slot].name.as_bytes());
    }
    for entry in &def.bytecode_properties {
        let (name, stored) = match (entry.strip_suffix('?'), entry.strip_suffix(":flag")) {
            (Some(name), _) => (name, Stored::Optional),
            (_, Some(name)) => (name, Stored::Flag),
            _ => (&entry[..], Stored::Required),
        };
        match def.slot_named(Attr::string(name)) {
            Some(slot) => layout.push((slot as usize, stored)),
            None => return usage(format!("the bytecode_properties of '{}' name no attribute '{name}'", def.name)),
        }
    }
    if !(0..def.visible_slots().len()).all(|slot| layout.iter().filter(|entry| entry.0 == slot).count() == 1) {
        return usage(format!("the bytecode_properties of '{}' must name each attribute once", def.name));
    }
    for group in [def.group(Role::Operand), def.group(Role::Result)] {
        layout.extend(group.segments.map(|slot| (slot as usize, Stored::Segments(group.fields.len()))));
    }
    Ok(layout)
}
