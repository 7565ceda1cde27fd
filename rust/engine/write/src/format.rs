//! Prints an op by its format program.

use crate::Writer;
use rewright_attrs::Attr;
use rewright_ir::{Ir, OpId, Res};
use rewright_vm::Val;
use rewright_vm::schema::{Codec, DictionaryStyle, Element, Group, Role, Schema, Target};
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

#[inline]
fn extent(ir: &Ir, op: OpId, target: Target) -> (Role, Range<usize>) {
    match target {
        Target::All(role) => (role, 0..ir.count(op, role)),
        Target::Field(index) => match &ir.def(op).fields[usize::from(index)] {
            field if field.role == Role::Attribute => (field.role, field.index as usize..field.index as usize + 1),
            field => (field.role, ir.span(op, field)),
        },
    }
}

#[inline]
fn types(ir: &Ir, op: OpId, target: Target) -> impl Iterator<Item = Attr> {
    let (role, span) = extent(ir, op, target);
    span.map(move |index| ir.ty(ir.value_at(op, role, index)))
}

#[inline]
fn is_present(ir: &Ir, op: OpId, group: &Group) -> bool {
    group.anchors.iter().any(|&anchor| has(ir, op, anchor))
}

#[inline]
fn has(ir: &Ir, op: OpId, target: Target) -> bool {
    match extent(ir, op, target) {
        (Role::Attribute, slot) => {
            ![Attr::NONE, ir.def(op).slots[slot.start].default].contains(&ir.slot(op, slot.start as u32))
        }
        (Role::Region, span) => {
            ir.regions(op).take(span.end).skip(span.start).any(|region| ir.region(region).first.get().is_some())
        }
        (_, span) => !span.is_empty(),
    }
}

/// The format that prints an op. A later one serves only if the op has each attribute that it must spell.
pub fn chosen(ir: &Ir, op: OpId) -> &'static [Element] {
    let def = ir.def(op);
    let fits = |element: &Element| match *element {
        Element::Items(target) => extent(ir, op, target).0 != Role::Attribute || has(ir, op, target),
        Element::Qualified(field) => has(ir, op, Target::Field(field)),
        _ => true,
    };
    let later = if ir.has_later_spelling.load(Relaxed) { &def.later_formats[..] } else { &[] };
    later.iter().find(|format| format.0.iter().all(fits)).or(def.formats.first()).map_or(&[], |format| &format.0)
}

impl Writer<'_, '_> {
    pub fn write_elements(&mut self, op: OpId, elements: &[Element]) -> Res<()> {
        let (ir, def): (&Ir, _) = (self.machine.ir, self.machine.ir.def(op));
        for element in elements {
            let w = &mut *self.state;
            match element {
                Element::Token(token) => match token.as_bytes() {
                    &[byte] => w.byte(byte),
                    _ => w.text(token),
                },
                Element::Space => w.byte(b' '),
                Element::Newline => w.newline(0),
                Element::Items(target) => match extent(ir, op, *target) {
                    (Role::Attribute, slot) => {
                        def.slots[slot.start].codec.print(&mut w.printer, ir.slot(op, slot.start as u32), false)
                    }
                    (Role::Successor, span) => {
                        w.each(ir.successors(op).take(span.end).skip(span.start), |w, block| w.label(ir, block))
                    }
                    (Role::Region, span) => {
                        for (index, region) in ir.regions(op).take(span.end).skip(span.start).enumerate() {
                            self.state.text(if index > 0 { ", " } else { "" });
                            self.write_region(region, true, false, false)?;
                        }
                    }
                    (role, span) => w.each(span, |w, index| w.value(ir, ir.value_at(op, role, index))),
                },
                Element::Qualified(field) => {
                    let slot = def.fields[usize::from(*field)].index;
                    def.slots[slot as usize].codec.print(&mut w.printer, ir.slot(op, slot), true);
                }
                Element::Types(target) => w.each(types(ir, op, *target), |w, ty| w.printer.attribute(ty)),
                Element::FunctionType(inputs, results) => {
                    let [inputs, results]: [SmallVec<[Attr; 6]>; 2] =
                        [inputs, results].map(|side| types(ir, op, *side).collect());
                    w.printer.function_type(&inputs, &results);
                }
                Element::Dictionary(style, elided) => {
                    if ir.op(op).attrs.get().is_some() || elided.count_ones() as usize != def.visible_slots().len() {
                        self.write_dictionary(op, *style, |index, _| {
                            index.is_some_and(|index| elided >> index & 1 != 0)
                        });
                    }
                }
                Element::Optional(group) => {
                    let chosen = if is_present(ir, op, group) { &group.then } else { &group.otherwise };
                    if !chosen.is_empty() {
                        self.write_elements(op, chosen)?;
                    }
                }
                Element::Clauses(groups) => {
                    groups
                        .iter()
                        .filter(|group| is_present(ir, op, group))
                        .try_for_each(|group| self.write_elements(op, &group.then))?;
                }
                Element::Custom { print, arguments, .. } => {
                    let mut frame: SmallVec<[Val; 8]> = smallvec::smallvec![Val::Printer];
                    for (_, argument) in arguments {
                        frame.push(self.directive_argument(op, argument)?);
                    }
                    self.call_hook(print, &frame)?;
                }
            }
        }
        Ok(())
    }

    fn directive_argument(&mut self, op: OpId, argument: &Element) -> Res<Val> {
        let (ir, def): (&Ir, _) = (self.machine.ir, self.machine.ir.def(op));
        Ok(match *argument {
            Element::Items(Target::Field(field)) => self.machine.get_field(op, &def.fields[usize::from(field)])?,
            Element::Items(Target::All(role)) => {
                Val::tuple((0..ir.count(op, role)).map(|index| ir.item(op, role, index)))
            }
            Element::Types(target @ Target::Field(field)) => {
                def.fields[usize::from(field)].pack(types(ir, op, target).map(Val::from))
            }
            Element::Types(target) => Val::tuple(types(ir, op, target)),
            _ => op.into(),
        })
    }

    pub fn write_attributes(&mut self, op: OpId, elided: &[Attr], keyword: bool) {
        let style = if keyword { DictionaryStyle::WithKeyword } else { DictionaryStyle::Plain };
        self.write_dictionary(op, style, |_, name| elided.contains(&name));
    }

    /// `is_elided` gets an attribute's slot, if it has one, and its name.
    fn write_dictionary(&mut self, op: OpId, style: DictionaryStyle, is_elided: impl Fn(Option<usize>, Attr) -> bool) {
        let (ir, def): (&Ir, _) = (self.machine.ir, self.machine.ir.def(op));
        let declared = def.visible_slots().iter().zip(ir.slots(op)).enumerate();
        let shown = declared.filter(|&(index, (slot, attr))| {
            attr.is_some() && attr != slot.default && !is_elided(Some(index), slot.name)
        });
        let mut entries: SmallVec<[(Attr, Attr); 8]> = shown.map(|(_, (slot, attr))| (slot.name, attr)).collect();
        entries.extend(ir.op(op).attrs.get().entries().iter().copied().filter(|entry| !is_elided(None, entry.0)));
        if entries.is_empty() {
            return;
        }
        entries.sort_by_key(|entry| entry.0.as_bytes());
        let w = &mut *self.state;
        w.text(if style == DictionaryStyle::WithKeyword { " attributes " } else { " " });
        let has_enums =
            || def.slots.iter().any(|slot| matches!(slot.codec, Codec::Enum { .. } | Codec::IntEnum { .. }));
        if style != DictionaryStyle::BareEnums || !has_enums() {
            return w.printer.entries(&entries);
        }
        w.byte(b'{');
        w.each(entries, |w, (name, attr)| {
            w.printer.word_or_string(name.as_bytes().unwrap_or_default());
            // MLIR's reader of this style needs a value even for a unit.
            w.text(" = ");
            match def.slot_named(name).map(|slot| &def.slots[slot as usize].codec) {
                Some(codec @ (Codec::Enum { .. } | Codec::IntEnum { .. })) => codec.print_case(&mut w.printer, attr),
                _ => w.printer.attribute(attr),
            }
        });
        w.byte(b'}');
    }
}
