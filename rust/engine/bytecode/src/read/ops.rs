//! Ops, regions and blocks, and the numbers of their values.

use super::cursor::Cursor;
use super::tables::OpName;
use super::{AS_TEXT, Decoder};
use crate::format::{has, section, since};
use crate::properties::{Property, Stored, layout};
use foldhash::HashMap;
use rewright_attrs::{Attr, Data, Origins};
use rewright_ir::{
    BlockId, Draft, MAX_NESTING, NAME_SLOT, OpId, Origin, PROPERTIES_SLOT, RegionId, Res, Traits, ValueId, deep,
    invalid,
};
use rewright_vm::schema::OpDef;
use rewright_vm::{Question, ask};
use std::ops::Range;
use std::rc::Rc;

/// What an op's name stands for.
struct Kind {
    def: &'static OpDef,
    name: Attr,
    /// None if the writer did not know the op, and stored its properties as one attribute.
    layout: Option<Vec<Property>>,
}

/// Which entries of the stack of values a region may use.
#[derive(Clone, Copy, Default)]
struct Scope {
    /// The one that has the number 0.
    base: usize,
    /// Those before it lie outside an isolated op.
    floor: usize,
    depth: usize,
}

/// The region that is being filled.
struct Body {
    scope: Scope,
    blocks: Vec<BlockId>,
    undefined: Range<usize>,
}

struct Reader<'d, 'a> {
    d: Decoder<'d, 'a>,
    allow_unregistered: bool,
    kinds: HashMap<u64, Rc<Kind>>,
    /// Those of all open regions. One that is used before its definition holds a placeholder until then.
    values: Vec<ValueId>,
    /// How many more values, blocks and regions the file is long enough to hold.
    room: usize,
    origins: Origins,
}

pub fn read(d: Decoder, allow_unregistered: bool) -> Res<OpId> {
    let (ir, mut c, module) = (d.machine.ir, d.tables.ops, OpDef::require("builtin.module")?);
    let region = d.machine.editor.new_region(ir);
    let block = d.machine.editor.add_block(ir, region);
    let (kinds, origins, room) = (HashMap::default(), Origins::default(), c.rest().len());
    let mut reader = Reader { d, allow_unregistered, kinds, values: Vec::new(), room, origins };
    reader.block(&mut c, block, &mut Body { scope: Scope::default(), blocks: Vec::new(), undefined: 0..0 })?;
    c.finish()?;
    ir.source.set_origins(reader.origins);
    let (editor, first) = (&mut reader.d.machine.editor, ir.block(block).first.get());
    if first == ir.block(block).last.get() && std::ptr::eq(ir.kind(first), module.kind) {
        editor.unlink(ir, first);
        return Ok(first);
    }
    let mut draft = Draft::new(module.kind);
    draft.regions.push(region);
    editor.origin = Origin::default();
    Ok(editor.create(ir, &draft))
}

impl<'a> Reader<'_, 'a> {
    fn reserve(&mut self, c: &Cursor, count: u64) -> Res<usize> {
        if count > self.room as u64 {
            return c.damaged("it declares more values, blocks or regions than it can hold");
        }
        self.room -= count as usize;
        self.d.machine.ir.check_room(count as usize).map(|()| count as usize)
    }

    fn region(&mut self, c: &mut Cursor<'a>, region: RegionId, scope: Scope) -> Res<()> {
        let (ir, block_count) = (self.d.machine.ir, c.number()?);
        if block_count == 0 {
            return Ok(());
        }
        let (value_count, first) = (c.number()?, self.values.len());
        let undefined = first..first + self.reserve(c, value_count)?;
        self.values.resize(undefined.end, ValueId::NONE);
        let blocks = (0..self.reserve(c, block_count)?).map(|_| self.d.machine.editor.add_block(ir, region)).collect();
        let mut body = Body { scope, blocks, undefined };
        (0..body.blocks.len()).try_for_each(|index| self.block(c, body.blocks[index], &mut body))?;
        self.values.truncate(first);
        if body.undefined.is_empty() { Ok(()) } else { c.damaged("a region has fewer values than it declares") }
    }

    fn block(&mut self, c: &mut Cursor<'a>, block: BlockId, body: &mut Body) -> Res<()> {
        let (ir, version, (op_count, has_arguments)) = (self.d.machine.ir, self.d.tables.version, c.flagged()?);
        if has_arguments {
            let count = c.count()?;
            for _ in 0..count {
                let is_optional = version >= since::OPTIONAL_ARGUMENT_LOCATIONS;
                let (index, has_location) = if is_optional { c.flagged()? } else { (c.number()?, true) };
                let ty = self.d.numbered(c, index, true)?;
                let location = if has_location { self.d.location(c)? } else { Attr::UNKNOWN_LOC };
                let argument = self.d.machine.editor.add_argument(ir, block, ty);
                ir.argument_location(argument).set(location.0);
                self.define(c, argument, body)?;
            }
            if version >= since::USE_LIST_ORDERS && c.byte()? != 0 {
                skip_use_list_orders(c, count)?;
            }
        }
        (0..op_count).try_for_each(|_| self.op(c, block, body))
    }

    fn define(&mut self, c: &Cursor, value: ValueId, body: &mut Body) -> Res<()> {
        let Some(index) = body.undefined.next() else { return c.damaged("a region has more values than it declares") };
        let placeholder = std::mem::replace(&mut self.values[index], value);
        if placeholder.is_some() {
            self.d.machine.editor.replace_uses(self.d.machine.ir, placeholder, value, OpId::NONE);
        }
        Ok(())
    }

    fn operand(&mut self, c: &mut Cursor, scope: Scope) -> Res<ValueId> {
        let index = scope.base.saturating_add(c.small()? as usize);
        let Some(value) = self.values.get_mut(index).filter(|_| index >= scope.floor) else {
            return c.damaged("an operand is not a value that its op can see");
        };
        if value.is_none() {
            *value = self.d.machine.editor.placeholder(self.d.machine.ir, Attr::INDEX);
        }
        Ok(*value)
    }

    fn kind(&mut self, c: &mut Cursor) -> Res<Rc<Kind>> {
        let index = c.number()?;
        if let Some(kind) = self.kinds.get(&index) {
            return Ok(kind.clone());
        }
        let OpName { dialect, name, was_registered } = *c.lookup(&self.d.tables.op_names, index, "op name")?;
        let name = if name.is_empty() { dialect.into() } else { format!("{dialect}.{name}") };
        let def = match OpDef::find(&name)? {
            Some(def) => def,
            None if name.is_empty() => return c.damaged("an op has no name"),
            None if self.allow_unregistered => OpDef::unregistered()?,
            None => return invalid(ask(Question::UnknownOp(&name, true))?.text()?),
        };
        let mut layout = was_registered.then(|| layout(def)).transpose()?;
        if let Some(layout) = &mut layout {
            layout.retain(|property| self.d.tables.is_later || matches!(property, Property::Declared(..)));
            if self.d.tables.version < since::INLINE_SEGMENTS {
                layout.sort_by_key(|&property| match property {
                    Property::Declared(slot, stored) => (stored == Stored::Flag, def.slots[slot].name.as_str()),
                    Property::Later(name, stored) => (stored == Stored::Flag, Some(name)),
                });
            }
        }
        self.d.charge(name.len())?;
        Ok(self.kinds.entry(index).or_insert(Rc::new(Kind { def, name: Attr::string(&name), layout })).clone())
    }

    fn op(&mut self, c: &mut Cursor<'a>, block: BlockId, body: &mut Body) -> Res<()> {
        self.d.machine.tick()?;
        let (ir, kind, parts, location) = (self.d.machine.ir, self.kind(c)?, c.byte()?, self.d.location(c)?);
        if parts & has::UNASSIGNED != 0 {
            return c.damaged("an op has a part of an unknown kind");
        }
        let count_of = |part: u8, c: &mut Cursor| if parts & part != 0 { c.count() } else { Ok(0) };
        let mut draft = Draft::new(kind.def.kind);
        if kind.def.traits.any(Traits::UNREGISTERED) {
            draft.slots[NAME_SLOT as usize] = kind.name;
        }
        let attributes = if parts & has::ATTRIBUTES != 0 { self.d.attribute(c)? } else { Attr::NONE };
        if parts & has::PROPERTIES != 0 {
            self.properties(*c.entry(&self.d.tables.properties, "list of properties")?, &kind, &mut draft)?;
        }
        if attributes.is_some() {
            self.add_attributes(c, attributes, &mut draft)?;
        }
        for _ in 0..count_of(has::RESULTS, c)? {
            draft.results.push(self.d.ty(c)?);
        }
        for _ in 0..count_of(has::OPERANDS, c)? {
            draft.operands.push(self.operand(c, body.scope)?);
        }
        for _ in 0..count_of(has::SUCCESSORS, c)? {
            draft.successors.push(*c.entry(&body.blocks, "block")?);
        }
        if parts & has::USE_LIST_ORDERS != 0 {
            skip_use_list_orders(c, draft.results.len())?;
        }
        let (region_count, has_own_scope) = if parts & has::REGIONS != 0 { c.flagged()? } else { (0, false) };
        if region_count > 0 {
            draft.regions.resize(self.reserve(c, region_count)?, RegionId::NONE);
        }
        self.d.machine.editor.origin = Origin { offset: self.origins.add(location), location };
        let op = self.d.machine.place(&draft, true, (block, OpId::NONE))?;
        ir.results(op).try_for_each(|result| self.define(c, result, body))?;
        if region_count > 0 { self.regions(c, op, has_own_scope, body.scope) } else { Ok(()) }
    }

    fn regions(&mut self, c: &mut Cursor<'a>, op: OpId, has_own_scope: bool, outer: Scope) -> Res<()> {
        let (ir, top) = (self.d.machine.ir, self.values.len());
        let scope = Scope {
            base: if has_own_scope { top } else { outer.base },
            floor: if ir.is(op, Traits::ISOLATED) { top } else { outer.floor },
            depth: outer.depth + 1,
        };
        if scope.depth > MAX_NESTING {
            return invalid(format!("the nesting of regions is past the limit of {}", MAX_NESTING - 2));
        }
        let has_section = has_own_scope && self.d.tables.version >= since::NESTED_SECTIONS;
        let mut read =
            |c: &mut Cursor<'a>| deep(|| ir.regions(op).try_for_each(|region| self.region(c, region, scope)));
        if !has_section {
            return read(c);
        }
        match c.section()? {
            (section::OPS, mut inner) => read(&mut inner).and_then(|()| inner.finish()),
            _ => c.damaged("expected a section of ops"),
        }
    }

    fn add_attributes(&mut self, c: &Cursor, dictionary: Attr, draft: &mut Draft) -> Res<()> {
        let Data::Dict(entries) = dictionary.data() else { return c.damaged("expected a dictionary") };
        if draft.attrs.is_none() && draft.kind.slots.iter().all(|slot| !has_key(entries, slot.0)) {
            draft.attrs = if entries.is_empty() { Attr::NONE } else { dictionary };
        } else {
            self.d.charge(entries.len() + draft.attrs.entries().len())?;
            draft.add_attributes(dictionary);
        }
        Ok(())
    }

    fn properties(&mut self, mut c: Cursor<'a>, kind: &Kind, draft: &mut Draft) -> Res<()> {
        let (c, name) = (&mut c, kind.name.as_str().unwrap_or_default());
        match (&kind.layout, kind.def.traits.any(Traits::UNREGISTERED)) {
            (None, true) => draft.slots[PROPERTIES_SLOT as usize] = self.d.attribute(c)?,
            (None, false) => self.d.attribute(c).and_then(|dictionary| self.add_attributes(c, dictionary, draft))?,
            (Some(_), true) => {
                return invalid(format!(
                    "the properties of '{name}' cannot be decoded without its definition; \
                     load its dialect with --load, or {AS_TEXT}"
                ));
            }
            (Some(layout), false) => {
                let hint = format_args!("the properties of '{name}' may be those of another release; {AS_TEXT}");
                self.declared_properties(c, layout, draft).map_err(|fault| fault.note(None, hint.to_string()))?;
            }
        }
        c.finish()
    }

    fn declared_properties(&mut self, c: &mut Cursor<'a>, layout: &[Property], draft: &mut Draft) -> Res<()> {
        for &property in layout {
            let (Property::Declared(_, stored) | Property::Later(_, stored)) = property;
            let value = match stored {
                Stored::Segments(count) if self.d.tables.version >= since::INLINE_SEGMENTS => segments(c, count)?,
                Stored::Required | Stored::Segments(_) => self.d.attribute(c)?,
                Stored::Optional => match c.flagged()? {
                    (index, true) => self.d.numbered(c, index, false)?,
                    (0, false) => continue,
                    _ => return c.damaged("expected an optional attribute"),
                },
                Stored::Flag if c.truth()? => Attr::UNIT,
                Stored::Flag => Attr::FALSE,
            };
            match property {
                Property::Declared(slot, _) => draft.slots[slot] = value,
                Property::Later(_, Stored::Flag) if value == Attr::FALSE => {}
                // As from generic text, it goes into the op's dictionary, where the op's `verify` can refuse it.
                Property::Later(name, _) => draft.add_attributes(Attr::dict(vec![(Attr::string(name), value)])),
            }
        }
        c.finish()
    }
}

fn has_key(entries: &[(Attr, Attr)], name: Attr) -> bool {
    entries.binary_search_by_key(&name.as_bytes(), |entry| entry.0.as_bytes()).is_ok()
}

/// All the sizes, or only those that are not zero, each packed with its index.
fn segments(c: &mut Cursor, count: usize) -> Res<Attr> {
    let (mut sizes, (stored, is_sparse)) = (vec![0; count], c.flagged()?);
    let index_bits = if is_sparse && stored > 0 { c.number()? } else { 0 };
    if stored > count as u64 || index_bits > 8 {
        return c.damaged("there are too many segment sizes");
    }
    for position in 0..stored {
        let packed = c.number()?;
        let index = if is_sparse { packed & ((1 << index_bits) - 1) } else { position };
        match (sizes.get_mut(index as usize), i32::try_from(packed >> index_bits)) {
            (Some(place), Ok(size)) => *place = size.into(),
            _ => return c.damaged("a segment size is out of range"),
        }
    }
    Ok(Attr::dense_array(Attr::I32, &sizes))
}

/// The order of a value's uses does not change what a program means, and text does not keep it either.
fn skip_use_list_orders(c: &mut Cursor, value_count: usize) -> Res<()> {
    for _ in 0..if value_count > 1 { c.count()? } else { 1 } {
        if value_count > 1 {
            c.number()?;
        }
        (0..c.flagged()?.0).try_for_each(|_| c.number().map(drop))?;
    }
    Ok(())
}
