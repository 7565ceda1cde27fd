//! Builds an op from a constructor call, and infers the types that its definition fixes.

use super::check::check_fields;
use super::{Arity, Codec, Field, OpDef, Role, Schema, Slot, TypeRule, Variables, attribute_from, check_signature};
use crate::{Class, Machine, Val};
use rewright_attrs::Attr;
use rewright_ir::{BlockId, Cause, Draft, Fault, OpId, RegionId, Res, SYM_NAME, immortal, usage};
use smallvec::{SmallVec, smallvec};
use std::sync::LazyLock;

static TYPE: LazyLock<Attr> = LazyLock::new(|| immortal("type"));
static ATTRIBUTES: LazyLock<Attr> = LazyLock::new(|| immortal("attributes"));
static OPERANDS: LazyLock<Attr> = LazyLock::new(|| immortal("operands"));

const MAX_REGIONS: i64 = 1 << 24;

pub type Sizes = SmallVec<[i64; 8]>;

impl Field {
    /// Notes that one of the field's items has this type.
    #[inline]
    pub fn bind(&self, variables: &mut Variables, ty: Attr) {
        if let TypeRule::Variable(variable) = self.rule
            && variables[variable].is_none()
        {
            variables[variable] = ty;
        }
    }
}

impl OpDef {
    /// Makes a complaint about an op, or about one of its fields, the mistake of the code that builds or edits it.
    #[cold]
    pub(super) fn misused(&self, mut fault: Fault, field: Option<&Field>) -> Fault {
        let is_complaint = |cause: &Cause| matches!(cause, Cause::Input | Cause::Usage);
        if let Some(error) = fault.0.as_mut().filter(|error| is_complaint(&error.cause) && error.offset.is_none()) {
            error.message = match field {
                Some(field) => {
                    format!("in the {} '{}' of '{}': {}", field.role.name(), field.label(), self.name, error.message)
                }
                None => format!("'{}' op {}", self.name, error.message),
            };
            error.cause = Cause::Usage;
        }
        fault
    }

    #[inline]
    pub fn set_segments(&self, draft: &mut Draft, role: Role, sizes: &[i64]) {
        if let Some(slot) = self.group(role).segments {
            draft.slots[slot as usize] = Attr::dense_array(Attr::I32, sizes);
        }
    }

    #[inline]
    pub fn bind_attributes(&self, draft: &Draft, variables: &mut Variables) {
        for (field, attr) in self.fields_of(Role::Attribute).iter().zip(&draft.slots) {
            if matches!(field.rule, TypeRule::Variable(_)) {
                field.bind(variables, attr.ty());
            }
        }
    }

    #[inline(always)]
    pub fn of_draft(draft: &Draft) -> &'static OpDef {
        OpDef::of_class(draft.kind.class)
    }
}

impl Machine<'_> {
    /// The type that a field must have, or none if that is not fixed.
    #[inline]
    pub fn implied_type(&mut self, field: &Field, variables: &Variables) -> Res<Attr> {
        Ok(match field.rule {
            TypeRule::Fixed(ty) => ty,
            TypeRule::Variable(variable) => variables[variable],
            TypeRule::Derived(variable, derive) if variables[variable].is_some() => {
                self.call_once(derive, variables[variable])?.ty()?
            }
            _ => Attr::NONE,
        })
    }

    /// Completes the result types from those `given` for each field. False if the `result_types` hook must do it.
    #[inline]
    pub fn infer_results(&mut self, draft: &mut Draft, variables: &Variables, given: &[(u8, Attr)]) -> Res<bool> {
        let (def, mut sizes) = (OpDef::of_draft(draft), Sizes::new());
        for (index, field) in def.group(Role::Result).fields.clone().zip(def.fields_of(Role::Result)) {
            let before = draft.results.len();
            draft.results.extend(given.iter().filter(|entry| usize::from(entry.0) == index).map(|entry| entry.1));
            if draft.results.len() == before {
                let ty = if field.arity == Arity::One { self.implied_type(field, variables)? } else { Attr::NONE };
                if ty.is_some() {
                    draft.results.push(ty);
                } else if def.hooks.result_types.is_some() {
                    draft.results.clear();
                    return Ok(false);
                } else if field.arity == Arity::One {
                    return usage(format!(
                        "the type of '{}' of '{}' is unknown; give `type=`",
                        field.label(),
                        def.name
                    ));
                }
            }
            sizes.push((draft.results.len() - before) as i64);
        }
        def.set_segments(draft, Role::Result, &sizes);
        Ok(true)
    }

    /// Makes the op at the insertion point. Unless it is `typed`, its hook gives the result types.
    #[inline]
    pub fn place(&mut self, draft: &Draft, typed: bool, (block, before): (BlockId, OpId)) -> Res<OpId> {
        let ir = self.ir;
        if draft.operands.spilled() || draft.results.spilled() || draft.regions.spilled() || draft.successors.spilled()
        {
            ir.check_room(draft.operands.len() + draft.results.len() + draft.regions.len() + draft.successors.len())?;
        }
        let op = self.editor.create(ir, draft);
        self.editor.insert(ir, op, block, before);
        if let Some(hook) = OpDef::of_draft(draft).hooks.result_types.filter(|_| !typed) {
            let mut types = self.call(hook, &[Val::Op(op)]).and_then(|types| types_in(&types));
            if types.is_err() {
                // The hook may have tripped over an operand that the op does not allow, which says more.
                types = check_fields(self, op, &[Role::Operand]).and(types);
            }
            self.editor.set_results(ir, op, types.as_deref().unwrap_or_default());
            types.inspect_err(|_| self.take_back(op, draft))?;
        }
        Ok(op)
    }

    /// Undoes `place`. The regions that were given get their blocks back.
    #[cold]
    fn take_back(&mut self, op: OpId, draft: &Draft) {
        for (region, &source) in self.ir.regions(op).zip(&draft.regions).filter(|(_, source)| source.is_some()) {
            self.editor.take_blocks(self.ir, source, region, BlockId::NONE);
        }
        self.editor.erase(self.ir, op);
    }

    /// `place` for staged code and the API, which share constants while the driver runs.
    fn emit(&mut self, draft: &Draft, typed: bool, checked: bool) -> Res<OpId> {
        self.spoil_trail();
        let (point, outer) = (self.insertion_point()?, self.editor.origin);
        // Outside a rule, an op is said to come from where it is put.
        if outer.offset == u32::MAX {
            self.editor.origin = self.ir.origin(point.1.some().unwrap_or(self.ir.owner(point.0)));
        }
        let op = self.editor.shared_constant(self.ir, draft, point.0).map_or_else(
            || self.place(draft, typed, point).and_then(|op| if checked { self.checked(op, draft) } else { Ok(op) }),
            Ok,
        );
        self.editor.origin = outer;
        op
    }

    /// Takes a new op back unless it has the counts, attributes and types that its fields declare.
    fn checked(&mut self, op: OpId, draft: &Draft) -> Res<OpId> {
        let signature = self.signature(op);
        if self.built.get(signature).is_none() {
            check_signature(self, op).inspect_err(|_| self.take_back(op, draft))?;
            self.built.set(signature, ());
        }
        Ok(op)
    }

    /// A Python value as the attribute of a field. An op with a name stands for a reference to it.
    pub(super) fn encoded(&self, def: &OpDef, field: &Field, value: &Val) -> Res<Attr> {
        match (&def.slots[field.index as usize].codec, value) {
            (Codec::Symbol, Val::Op(_)) => match self.ir.attribute(self.live_op(value)?, *SYM_NAME) {
                name if name.as_bytes().is_some() => Codec::Symbol.encode(&Val::Str(name)),
                _ => value.expected("a name, or an op that has one"),
            },
            (codec, _) => codec.encode(value),
        }
    }

    pub fn build(&mut self, class: &'static Class, arguments: &[Val], keywords: &[Attr]) -> Res<OpId> {
        let def = OpDef::load(class)?;
        let (positional, named) = arguments.split_at(arguments.len() - keywords.len());
        if positional.len() > def.positional.len() {
            let names: Vec<_> = def.positional.iter().map(|&index| def.fields[index].label()).collect();
            return usage(format!(
                "'{}' takes ({}), but got {} arguments",
                def.name,
                names.join(", "),
                positional.len()
            ));
        }
        let nothing = Val::None;
        let mut given: SmallVec<[&Val; 12]> = smallvec![&nothing; def.fields.len()];
        def.positional.iter().zip(positional).for_each(|(&index, value)| given[index] = value);
        let (mut draft, mut all_types, mut all_operands) = (Draft::new(def.kind), &nothing, None);
        for (&keyword, value) in keywords.iter().zip(named) {
            if keyword == *TYPE {
                all_types = value;
            } else if keyword == *OPERANDS && def.field_named(keyword).is_none() {
                if def.group(Role::Operand).segments.is_some() {
                    return usage(format!("'{}' needs each of its operand fields by name", def.name));
                }
                all_operands = Some(self.live_values(value)?);
            } else if keyword != *ATTRIBUTES {
                let field = def.require_field(keyword)?;
                let index = def.group(field.role).fields.start + field.index as usize;
                if def.positional[..positional.len()].contains(&index) {
                    return usage(format!("'{}' got '{}' both by position and by name", def.name, field.label()));
                }
                given[index] = value;
            } else if !value.is_none() {
                draft.add_attributes(attribute_from(value)?);
            }
        }
        let (mut variables, mut sizes) = (Variables::default(), Sizes::new());
        let mut results: SmallVec<[(u8, Attr); 4]> = SmallVec::new();
        for (index, (field, value)) in def.fields.iter().zip(given).enumerate() {
            let taken = match field.role {
                Role::Operand if all_operands.is_some() && value.is_none() => Ok(()),
                Role::Operand if all_operands.is_some() => usage("it is given by `operands=` too"),
                Role::Operand | Role::Successor if value.is_none() && field.arity == Arity::One => {
                    return usage(format!("'{}' needs the {} '{}'", def.name, field.role.name(), field.label()));
                }
                Role::Operand => {
                    let before = draft.operands.len();
                    let taken = value.spread(|value| self.live_value(value).map(|value| draft.operands.push(value)));
                    sizes.push((draft.operands.len() - before) as i64);
                    draft.operands.get(before).inspect(|&&value| field.bind(&mut variables, self.ir.ty(value)));
                    taken.and_then(|()| field.check_count(draft.operands.len() - before))
                }
                Role::Result if !value.is_none() && !all_types.is_none() => usage("it is given by `type=` too"),
                Role::Result => value.spread(|ty| {
                    field.bind(&mut variables, ty.ty()?);
                    ty.ty().map(|ty| results.push((index as u8, ty)))
                }),
                Role::Attribute if value.is_none() => Ok(()),
                Role::Attribute => self.encoded(def, field, value).map(|attr| draft.slots[field.index as usize] = attr),
                Role::Region => match value {
                    Val::None if field.arity == Arity::One => {
                        draft.regions.push(RegionId::NONE);
                        Ok(())
                    }
                    Val::Int(count) if *count > MAX_REGIONS => usage(format!("{count} regions are too many")),
                    Val::Int(_) => {
                        value.natural().map(|count| draft.regions.extend((0..count).map(|_| RegionId::NONE)))
                    }
                    _ => value.spread(|region| self.movable_region(region).map(|region| draft.regions.push(region))),
                },
                Role::Successor => {
                    value.spread(|block| self.live_block(block).map(|block| draft.successors.push(block)))
                }
            };
            taken.map_err(|fault| def.misused(fault, Some(field)))?;
        }
        if let Some(operands) = all_operands {
            draft.operands = operands;
        }
        def.set_segments(&mut draft, Role::Operand, &sizes);
        def.bind_attributes(&draft, &mut variables);
        draft.results = types_in(all_types)?;
        let is_missing = |(slot, attr): &(&Slot, &Attr)| slot.required && attr.is_none();
        if let Some((slot, _)) =
            def.visible_slots().iter().zip(&draft.slots).find(is_missing).filter(|_| !self.allows_placeholders)
        {
            return usage(format!("'{}' needs the attribute '{}'", def.name, slot.name.as_str().unwrap_or_default()));
        }
        let typed = !all_types.is_none() || self.infer_results(&mut draft, &variables, &results)?;
        // A fault in an op that a `parse` hook builds is the text's, and is left for the verifier to place.
        if self.allows_placeholders {
            return self.emit(&draft, typed, false);
        }
        self.emit(&draft, typed, true).map_err(|fault| match &fault.0 {
            Some(error) if matches!(error.cause, Cause::Input) => def.misused(fault, None),
            _ => fault,
        })
    }

    /// Joins the groups that take the places of an op's operands or results, and notes the new sizes of its fields.
    /// None if no groups are given.
    fn ungroup(&self, op: OpId, role: Role, given: &Val, draft: &mut Draft) -> Res<Option<Val>> {
        let Val::Seq(given) = given else { return Ok(None) };
        let (groups, count) = (given.items.borrow(), self.ir.count(op, role));
        if !groups.iter().any(|group| matches!(group, Val::Seq(_))) {
            return Ok(None);
        } else if groups.len() != count {
            return usage(format!("`rebuild` got {} groups for {count} {}s", groups.len(), role.name()));
        }
        let (mut items, mut starts) = (Vec::new(), vec![0]);
        for group in groups.iter() {
            group.spread(|item| {
                items.push(item.clone());
                Ok(())
            })?;
            starts.push(items.len() as i64);
        }
        let def = self.ir.def(op);
        let spans = def.fields_of(role).iter().map(|field| self.ir.span(op, field));
        def.set_segments(draft, role, &spans.map(|span| starts[span.end] - starts[span.start]).collect::<Sizes>());
        Ok(Some(Val::tuple(items)))
    }

    /// An op of the same kind as `op` on other operands. Its result types follow them where they can.
    pub fn rebuild(&mut self, op: OpId, operands: &Val, types: &Val) -> Res<OpId> {
        let (ir, mut draft) = (self.ir, Draft::like(self.ir, op));
        draft.successors = ir.successors(op).collect();
        let ungrouped = self.ungroup(op, Role::Operand, operands, &mut draft)?;
        draft.operands = self.live_values(ungrouped.as_ref().unwrap_or(operands))?;
        if ungrouped.is_none()
            && OpDef::of_draft(&draft).group(Role::Operand).segments.is_some()
            && draft.operands.len() != ir.count(op, Role::Operand)
        {
            return usage("`rebuild` cannot tell which field each operand is for; call the op's class");
        }
        let ungrouped = self.ungroup(op, Role::Result, types, &mut draft)?;
        draft.results = types_in(ungrouped.as_ref().unwrap_or(types))?;
        if types.is_none() {
            let (def, mut variables) = (OpDef::of_draft(&draft), Variables::default());
            for field in def.fields_of(Role::Operand) {
                let span = def.span(field, draft.operands.len(), |slot| draft.slots[slot as usize]);
                draft.operands[span].iter().for_each(|&value| field.bind(&mut variables, ir.ty(value)));
            }
            draft.results = ir.results(op).map(|result| ir.ty(result)).collect();
            for field in def.fields_of(Role::Result) {
                let ty = self.implied_type(field, &variables)?;
                draft.results[ir.span(op, field)].iter_mut().filter(|_| ty.is_some()).for_each(|result| *result = ty);
            }
        }
        self.emit(&draft, true, false)
    }
}

fn types_in(types: &Val) -> Res<SmallVec<[Attr; 4]>> {
    let mut all = SmallVec::new();
    types.spread(|ty| ty.ty().map(|ty| all.push(ty)))?;
    Ok(all)
}
