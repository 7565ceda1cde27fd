//! Primitives that change the IR.

use crate::schema::{Schema, attribute_from};
use crate::{Machine, Val};
use rewright_attrs::Attr;
use rewright_ir::{BlockId, Ir, Mapping, NESTED, OpId, PROPERTIES_SLOT, Res, Traits, ValueId, usage};

/// The values that an op's regions define, and the labels of their blocks.
fn defined_inside(ir: &Ir, op: OpId) -> impl Iterator<Item = ValueId> {
    let blocks =
        std::iter::once(op).chain(ir.walk(op)).flat_map(|op| ir.regions(op)).flat_map(|region| ir.blocks_in(region));
    let of_block = |block| ir.arguments(block).chain([ir.block(block).label.get()]);
    blocks.flat_map(of_block).chain(ir.walk(op).flat_map(|inner| ir.results(inner)))
}

fn unused_outside(ir: &Ir, mut values: impl Iterator<Item = ValueId>, inside: impl Fn(OpId) -> bool) -> Res<()> {
    match values.find_map(|value| ir.users(value).find(|&user| !inside(user))) {
        Some(user) => usage(format!("cannot erase what a '{}' still uses", ir.name(user))),
        None => Ok(()),
    }
}

impl Machine<'_> {
    fn erasable(&self, op: OpId) -> Res<()> {
        let ir: &Ir = self.ir;
        if ir.op(op).block.get().is_none() {
            return usage("the top module cannot be erased");
        }
        if !ir.op(op).has(NESTED) {
            return Ok(());
        }
        let inside: foldhash::HashSet<OpId> = ir.walk(op).collect();
        unused_outside(ir, defined_inside(ir, op), |user| inside.contains(&user))
    }

    fn erase(&mut self, op: OpId) -> Res<()> {
        let ir: &Ir = self.ir;
        self.erasable(op)?;
        unused_outside(ir, ir.results(op), |user| ir.ancestors(user).any(|outer| outer == op))?;
        // Building goes on where the op was.
        for point in self.editor.points.iter_mut().filter(|point| point.1 == op) {
            *point = (ir.op(op).block.get(), ir.op(op).next.get());
        }
        self.editor.erase(ir, op);
        Ok(())
    }

    pub fn replace(&mut self, op: OpId, values: &[ValueId]) -> Res<()> {
        let ir: &Ir = self.ir;
        if values.len() != ir.results(op).len() {
            let (name, count) = (ir.name(op), ir.results(op).len());
            return usage(format!("'{name}' has {count} results, but {} values are to replace them", values.len()));
        }
        let is_own = |&value: &ValueId| {
            ir.definer(value) == op || ir.regions(op).any(|region| self.encloses(region, ir.block_of(value)))
        };
        if values.iter().any(is_own) {
            return usage("an op cannot be replaced by a value that it defines");
        }
        self.erasable(op)?;
        ir.results(op).zip(values).for_each(|(old, &new)| self.editor.replace_uses(ir, old, new, OpId::NONE));
        self.erase(op)
    }

    fn erase_block(&mut self, block: BlockId) -> Res<()> {
        let ir: &Ir = self.ir;
        ir.ops_in(block).try_for_each(|op| self.erasable(op))?;
        let values = ir
            .arguments(block)
            .chain([ir.block(block).label.get()])
            .chain(ir.ops_in(block).flat_map(|op| ir.results(op)));
        unused_outside(ir, values, |user| ir.ancestors(user).any(|outer| ir.op(outer).block.get() == block))?;
        self.editor.erase_block(ir, block);
        Ok(())
    }

    fn inline_block(&mut self, block: BlockId, before: OpId, arguments: &[ValueId]) -> Res<()> {
        let ir: &Ir = self.ir;
        let target = ir.op(before).block.get();
        if arguments.len() != ir.arguments(block).len() {
            return usage(format!(
                "the block has {} arguments, but got {} values",
                ir.arguments(block).len(),
                arguments.len()
            ));
        } else if target.is_none() || ir.ancestors(before).any(|outer| ir.op(outer).block.get() == block) {
            return usage("a block cannot be inlined into itself");
        } else if arguments.iter().any(|&value| ir.definer(value).is_none() && ir.block_of(value) == block) {
            return usage("a block's argument cannot replace another of its own");
        }
        // The branch that is being replaced may still lead here, until it is erased.
        unused_outside(ir, [ir.block(block).label.get()].into_iter(), |user| user == before)?;
        ir.arguments(block).zip(arguments).for_each(|(old, &new)| self.editor.replace_uses(ir, old, new, OpId::NONE));
        while let Some(op) = ir.block(block).first.get().some() {
            self.editor.move_op(ir, op, target, before);
        }
        self.editor.erase_block(ir, block);
        Ok(())
    }

    fn clone_op(&mut self, op: OpId, given: &Val) -> Res<OpId> {
        let ir: &Ir = self.ir;
        let (block, before) = self.insertion_point()?;
        ir.check_room(0)?;
        let mut mapping = Mapping::default();
        if let Val::Map(map) = given {
            let entries = map.entries.borrow();
            for operand in std::iter::once(op).chain(ir.walk(op)).flat_map(|op| ir.operands(op)) {
                mapping.extend(
                    entries
                        .get(&Val::Value(operand))
                        .map(|new| self.live_value(new))
                        .transpose()?
                        .map(|new| (operand, new)),
                );
            }
        }
        let copy = self.editor.copy(ir, op, ir, &mut mapping, |value| value);
        self.editor.insert(ir, copy, block, before);
        if let Val::Map(map) = given {
            let defined = ir.results(op).chain(defined_inside(ir, op)).filter(|&value| ir.ty(value).is_some());
            let pairs = defined.filter_map(|old| Some((Val::Value(old), Val::Value(*mapping.get(&old)?))));
            map.entries.borrow_mut().extend(pairs);
        }
        Ok(copy)
    }

    fn set_attribute(&mut self, op: OpId, name: Attr, value: &Val) -> Res<()> {
        let ir: &Ir = self.ir;
        if name.as_bytes() == Some(b"") {
            return usage("an attribute's name cannot be empty");
        } else if let Some(slot) = ir.def(op).slot_named(name) {
            self.editor.set_slot(ir, op, slot, ir.def(op).slots[slot as usize].codec.encode(value)?);
            return Ok(());
        }
        let new = value.optional(attribute_from)?.map(|value| (name, value));
        let changed = |old: Attr| {
            let entries: Vec<_> = old.entries().iter().copied().filter(|entry| entry.0 != name).chain(new).collect();
            if entries.is_empty() { Attr::NONE } else { Attr::dict(entries) }
        };
        let properties = if ir.is(op, Traits::UNREGISTERED) { ir.slot(op, PROPERTIES_SLOT) } else { Attr::NONE };
        if properties.entries().iter().any(|entry| entry.0 == name) {
            self.editor.set_slot(ir, op, PROPERTIES_SLOT, changed(properties));
        } else {
            self.editor.set_attributes(ir, op, changed(ir.op(op).attrs.get()));
        }
        Ok(())
    }
}

primitives! { BUILDS, access: BUILDS;
    "InsertionPoint.__enter__" (m, point) => {
        let [block, before] = point.parts()?;
        let point = m.checked_point(&block, &before)?;
        m.editor.points.push(point)
    };
    "InsertionPoint.__exit__" (m, _, _) => m.editor.points.pop().map(drop);
    "Block.add_argument" (m, block, ty) => m.editable_block(block).and_then(|block| Ok(m.editor.add_argument(m.ir, block, ty.ty()?)))?;
    "Region.add_block" (m, region, types) => {
        let (region, types): (_, Vec<Attr>) = (m.editable_region(region)?, types.each(Val::ty)?);
        let block = m.editor.add_block(m.ir, region);
        types.into_iter().for_each(|ty| _ = m.editor.add_argument(m.ir, block, ty));
        block
    };
    "Op.set" (m, op, name, value) => m.set_field(m.editable_op(op)?, m.ir.def(op.op()?).require_field(name.string()?)?, value)?;
    "Op.set_attribute" (m, op, name, value) => m.set_attribute(m.editable_op(op)?, name.string()?, value)?;
    "Op.set_operand" (m, op, index, value) => {
        let (use_, value) = (m.ir.operand_uses(m.editable_op(op)?).nth(index.natural()? as usize), m.live_value(value)?);
        m.editor.set_use(m.ir, use_.map_or_else(|| usage("the op has no such operand"), Ok)?, value)
    };
}

primitives! { ALL;
    "Value.replace_uses" (m, old, new) => {
        let (old, new) = (m.live_value(old)?, m.live_value(new)?);
        m.may_edit_in(m.ir.owner(m.ir.block_of(old)))?;
        m.editor.replace_uses(m.ir, old, new, m.ir.definer(new))
    };
    "Value.set_type" (m, value, ty) => {
        let (ir, value) = (m.ir, m.live_value(value)?);
        m.may_edit_in(ir.owner(ir.block_of(value)))?;
        m.editor.set_type(ir, value, ty.ty()?)
    };

    "Block.erase_arguments" (m, block, arguments) => {
        let (block, arguments) = (m.editable_block(block)?, m.live_values(arguments)?);
        if arguments.iter().any(|&value| m.ir.definer(value).is_some() || m.ir.block_of(value) != block) {
            return usage("the value is not an argument of this block");
        }
        unused_outside(m.ir, arguments.iter().copied(), |_| false)?;
        m.editor.erase_arguments(m.ir, block, &arguments)
    };
    "Block.inline_before" (m, block, op, arguments) => m.inline_block(m.editable_block(block)?, m.editable_op(op)?, &m.live_values(arguments)?)?;
    "Block.erase" (m, block) => m.erase_block(m.editable_block(block)?)?;

    "Region.take_blocks" (m, region, source, after) => {
        let (region, source) = (m.editable_region(region)?, m.editable_region(source)?);
        let after = after.optional(|after| m.live_block(after))?.unwrap_or_default();
        if region == source || m.encloses(source, m.ir.op(m.ir.region(region).op.get()).block.get()) {
            return usage("a region cannot move into itself");
        } else if after.is_some() && m.ir.block(after).region.get() != region {
            return usage("`after` is a block of another region");
        }
        m.editor.take_blocks(m.ir, region, source, after)
    };

    "Op.set_location" (m, op, location) => match location.attr()?.is_location() {
        true => m.ir.op(m.editable_op(op)?).location.set(location.attr()?),
        false => return location.expected("a location"),
    };
    "Op._copy" (m, op, mapping) => Val::tuple([m.clone_op(m.live_op(op)?, mapping)?.into(), mapping.clone()]);
    "Op.rebuild" (m, op, operands, types) => m.rebuild(m.live_op(op)?, operands, types)?;
    "Op.move_to" (m, op, point) => {
        let [block, before] = point.parts()?;
        let (op, (block, before)) = (m.editable_op(op)?, m.checked_point(&block, &before)?);
        if m.ir.regions(op).any(|region| m.encloses(region, block)) {
            return usage("an op cannot move into itself");
        }
        m.editor.move_op(m.ir, op, block, before)
    };
    "Op.split_block" (m, op) => {
        let (ir, mut op) = (m.ir, m.editable_op(op)?);
        let (old, _) = m.checked_point(&Val::None, &op.into())?;
        let new = m.editor.new_block(ir);
        m.editor.insert_block(ir, new, ir.block(old).region.get(), old);
        while op.is_some() {
            let next = ir.op(op).next.get();
            m.editor.move_op(ir, op, new, OpId::NONE);
            op = next;
        }
        new
    };
    "Op.replace" (m, op, values) => m.replace(m.editable_op(op)?, &m.replacements(values)?)?;
    "Op.absorb" (m, op, ops) => {
        let (container, members) = (m.editable_op(op)?, ops.each(|op| m.live_op(op))?);
        m.editor.absorb(m.ir, container, members)?
    };
    "Op.erase" (m, op) => m.erase(m.editable_op(op)?)?;
}
