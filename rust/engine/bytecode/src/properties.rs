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

#[derive(Clone, Copy)]
pub enum Property {
    /// By its slot.
    Declared(usize, Stored),
    /// An attribute that the op does not declare, and that only releases after MLIR 22 store here.
    Later(&'static str, Stored),
}

/// The properties in the order of the file. Unless the definition says otherwise, that is TableGen's: the attributes by
/// name, where one with a default counts as optional, and then the segment sizes.
pub fn layout(def: &'static OpDef) -> Res<Vec<Property>> {
    let mut layout = def.bytecode_properties.iter().map(|entry| listed(def, entry)).collect::<Res<Vec<_>>>()?;
    if layout.is_empty() {
        let mut slots = Vec::from_iter(def.visible_slots().iter().enumerate());
        slots.sort_by_key(|(_, slot)| slot.name.as_bytes());
        layout.extend(slots.into_iter().map(|(index, slot)| {
            Property::Declared(
                index,
                if slot.required && slot.default.is_none() { Stored::Required } else { Stored::Optional },
            )
        }));
    }
    let mentions =
        |wanted| layout.iter().filter(|entry| matches!(entry, Property::Declared(slot, _) if *slot == wanted)).count();
    if !(0..def.visible_slots().len()).all(|slot| mentions(slot) == 1) {
        return usage(format!("the bytecode_properties of '{}' must name each attribute once", def.name));
    }
    for group in [def.group(Role::Operand), def.group(Role::Result)] {
        layout
            .extend(group.segments.map(|slot| Property::Declared(slot as usize, Stored::Segments(group.fields.len()))));
    }
    Ok(layout)
}

fn listed(def: &OpDef, entry: &'static str) -> Res<Property> {
    let later = entry.strip_prefix('+');
    let entry = later.unwrap_or(entry);
    let (name, stored) = match (entry.strip_suffix('?'), entry.strip_suffix(":flag")) {
        (Some(name), _) => (name, Stored::Optional),
        (_, Some(name)) => (name, Stored::Flag),
        _ => (entry, Stored::Required),
    };
    match def.slot_named(Attr::string(name)) {
        _ if later.is_some() => Ok(Property::Later(name, stored)),
        Some(slot) => Ok(Property::Declared(slot as usize, stored)),
        None => usage(format!("the bytecode_properties of '{}' name no attribute '{name}'", def.name)),
    }
}
