//! The writer.
//!
//! An op's declared attributes go into its dictionary, from which every reader sorts them out by name. Stored as
//! properties, they would have only a position, and be misread by a release whose op has one attribute more or less.

mod bytes;
mod resources;
mod tables;

pub use bytes::Encoded;

use crate::format::{VERSION, has, section};
use crate::properties::{Property, Stored, layout};
use foldhash::HashMap;
use rewright_attrs::{Attr, BYTECODE_MAGIC, Data, Numbering};
use rewright_ir::{BlockId, OpId, PROPERTIES_SLOT, RegionId, Res, Traits, ValueId, deep, invalid};
use rewright_vm::Machine;
use rewright_vm::schema::{Schema, sizes_in};
use tables::Tables;

/// Encodes a top module, which must be valid.
pub fn write(machine: &mut Machine, top: OpId) -> Res<Encoded> {
    let ir = machine.ir;
    let mut writer = Writer {
        machine,
        tables: Tables::default(),
        op_names: Numbering::default(),
        layouts: HashMap::default(),
        properties: Encoded::default(),
        property_count: 0,
        numbers: vec![0; ir.value_count() as usize],
        visible: Vec::new(),
    };
    writer.tables.dialects.insert("builtin".into());
    let [mut file, mut ops, mut properties] = std::array::from_fn(|_| Encoded::default());
    file.put(BYTECODE_MAGIC);
    file.number(VERSION);
    file.put(b"rewright\0");
    ops.flagged(1, false);
    writer.op(top, 0, &mut ops)?;
    file.section(section::OPS, ops);
    resources::write(&mut writer.tables, &ir.other_resources.lock(), &mut file)?;
    file.section(section::DIALECTS, writer.dialects());
    properties.count(writer.property_count);
    properties.append(writer.properties);
    file.section(section::PROPERTIES, properties);
    writer.tables.finish(&mut file);
    Ok(file)
}

struct Writer<'w, 'a> {
    machine: &'w mut Machine<'a>,
    tables: Tables,
    /// Each with whether it has a definition.
    op_names: Numbering<(&'static str, bool)>,
    /// By the number of the op's name. None unless it has a property that no attribute can stand for.
    layouts: HashMap<usize, Option<Vec<(usize, Stored)>>>,
    properties: Encoded,
    property_count: usize,
    /// By id: each value's position in `visible`, and for a block's label, its position in its region.
    numbers: Vec<u32>,
    /// The values of all open regions.
    visible: Vec<ValueId>,
}

impl Writer<'_, '_> {
    fn dialects(&mut self) -> Encoded {
        let (mut out, mut names) = (Encoded::default(), Encoded::default());
        for &(name, is_registered) in &self.op_names {
            let (dialect, name) = name.split_once('.').filter(|parts| !parts.1.is_empty()).unwrap_or((name, ""));
            names.count(self.tables.dialects.insert_full(dialect.into()).0);
            names.count(1);
            names.flagged(self.tables.string(name.as_bytes()), is_registered);
        }
        out.count(self.tables.dialects.len());
        for dialect in std::mem::take(&mut self.tables.dialects) {
            out.flagged(self.tables.string(dialect.as_bytes()), false);
        }
        out.count(self.op_names.len());
        out.append(names);
        out
    }

    /// `base` is the position in `visible` of the value that has the number 0.
    fn op(&mut self, op: OpId, base: usize, out: &mut Encoded) -> Res<()> {
        self.machine.tick()?;
        let ir = self.machine.ir;
        let name = self.op_names.insert_full((ir.name(op), !ir.is(op, Traits::UNREGISTERED))).0;
        let (attributes, properties) = self.attributes(op, name)?;
        let (results, operands) = (ir.results(op), ir.operands(op));
        let (successors, regions) = (ir.successors(op), ir.regions(op));
        let parts = [
            (has::ATTRIBUTES, attributes.entries().len()),
            (has::PROPERTIES, properties.size()),
            (has::RESULTS, results.len()),
            (has::OPERANDS, operands.len()),
            (has::SUCCESSORS, successors.len()),
            (has::REGIONS, regions.len()),
        ];
        let parts: u8 = parts.iter().filter(|part| part.1 > 0).map(|part| part.0).sum();
        out.count(name);
        out.put(&[parts]);
        out.count(self.tables.attribute(ir.location(ir.origin(op)))?);
        if parts & has::ATTRIBUTES != 0 {
            out.count(self.tables.attribute(attributes).map_err(|fault| fault.at(ir.origin(op).offset))?);
        }
        if parts & has::PROPERTIES != 0 {
            out.count(self.property_count);
            self.property_count += 1;
            self.properties.count(properties.size());
            self.properties.append(properties);
        }
        if parts & has::RESULTS != 0 {
            out.count(results.len());
            for result in results {
                out.count(self.tables.ty(ir.ty(result))?);
            }
        }
        if parts & has::OPERANDS != 0 {
            out.count(operands.len());
            for value in operands {
                let position = self.numbers[value.0 as usize] as usize;
                if position < base || self.visible.get(position) != Some(&value) {
                    let problem = "uses a value of a region that is not around it, which bytecode cannot express";
                    return invalid(problem).map_err(|fault| fault.about(ir, op));
                }
                out.count(position - base);
            }
        }
        if parts & has::SUCCESSORS != 0 {
            out.count(successors.len());
            successors.for_each(|block| out.number(self.numbers[ir.block(block).label.get().0 as usize].into()));
        }
        if parts & has::REGIONS == 0 {
            return Ok(());
        }
        let (is_isolated, top) = (ir.is(op, Traits::ISOLATED), self.visible.len());
        out.flagged(regions.len(), is_isolated);
        let write =
            |base, out: &mut Encoded| deep(|| { regions }.try_for_each(|region| self.region(region, base, out)));
        if !is_isolated {
            return write(base, out);
        }
        let mut inner = Encoded::default();
        write(top, &mut inner).map(|()| out.section(section::OPS, inner))
    }

    /// The op's dictionary, and its encoded properties, which most ops do without.
    fn attributes(&mut self, op: OpId, name: usize) -> Res<(Attr, Encoded)> {
        let (ir, mut out) = (self.machine.ir, Encoded::default());
        let (def, dictionary) = (ir.def(op), ir.op(op).attrs.get());
        let merged = |more: Vec<(Attr, Attr)>| match more.is_empty() {
            true => dictionary,
            false => Attr::dict([dictionary.entries(), &more].concat()),
        };
        if ir.is(op, Traits::UNREGISTERED) {
            let properties = ir.slot(op, PROPERTIES_SLOT);
            let all = merged(properties.entries().into());
            let is_whole = all.entries().len() == dictionary.entries().len() + properties.entries().len();
            if properties.is_none() || (matches!(properties.data(), Data::Dict(_)) && is_whole) {
                return Ok((all, out));
            }
            out.count(self.tables.attribute(properties)?);
            return Ok((dictionary, out));
        }
        if let std::collections::hash_map::Entry::Vacant(new) = self.layouts.entry(name) {
            let declared =
                |property| if let Property::Declared(slot, stored) = property { Some((slot, stored)) } else { None };
            let layout: Vec<_> = layout(def)?.into_iter().filter_map(declared).collect();
            new.insert(layout.iter().any(|entry| entry.1 == Stored::Flag).then_some(layout));
        }
        let Some(layout) = &self.layouts[&name] else {
            let declared = def.slots.iter().map(|slot| slot.name).zip(ir.slots(op));
            return Ok((merged(declared.filter(|entry| entry.1.is_some()).collect()), out));
        };
        for &(slot, stored) in layout {
            let attr = ir.slot(op, slot as u32);
            match stored {
                Stored::Flag => {
                    out.put(&[(attr.is_some() && !matches!(attr.data(), Data::Int { value: 0, .. })).into()])
                }
                Stored::Optional if attr.is_none() => out.flagged(0, false),
                Stored::Optional => out.flagged(self.tables.attribute(attr)?, true),
                Stored::Required => out.count(self.tables.attribute(attr)?),
                Stored::Segments(_) => {
                    out.flagged(sizes_in(attr).len(), false);
                    sizes_in(attr).iter().for_each(|&size| out.number(size as u64));
                }
            }
        }
        Ok((dictionary, out))
    }

    fn region(&mut self, region: RegionId, base: usize, out: &mut Encoded) -> Res<()> {
        let (ir, first, mut block_count) = (self.machine.ir, self.visible.len(), 0);
        for block in ir.blocks_in(region) {
            self.numbers[ir.block(block).label.get().0 as usize] = block_count;
            block_count += 1;
            for value in ir.arguments(block).chain(ir.ops_in(block).flat_map(|op| ir.results(op))) {
                self.numbers[value.0 as usize] = self.visible.len() as u32;
                self.visible.push(value);
            }
        }
        out.number(block_count.into());
        if block_count > 0 {
            out.count(self.visible.len() - first);
        }
        ir.blocks_in(region).try_for_each(|block| self.block(block, base, out))?;
        self.visible.truncate(first);
        Ok(())
    }

    fn block(&mut self, block: BlockId, base: usize, out: &mut Encoded) -> Res<()> {
        let ir = self.machine.ir;
        let arguments = ir.arguments(block);
        out.flagged(ir.ops_in(block).count(), arguments.len() > 0);
        if arguments.len() > 0 {
            out.count(arguments.len());
            for argument in arguments {
                let own = Attr(ir.argument_location(argument).get());
                let location = if own.is_some() { own } else { ir.location(ir.origin(ir.owner(block))) };
                let has_location = location != Attr::UNKNOWN_LOC;
                out.flagged(self.tables.ty(ir.ty(argument))?, has_location);
                if has_location {
                    out.count(self.tables.attribute(location)?);
                }
            }
            let has_use_list_orders = false;
            out.put(&[has_use_list_orders.into()]);
        }
        ir.ops_in(block).try_for_each(|op| self.op(op, base, out))
    }
}
