//! Checks an op's counts, types and attributes against its definition.

use super::{Arity, Field, Role, Schema, Slot, TypeRule, Variables, sizes_in};
use crate::{Function, Machine};
use rewright_attrs::Attr;
use rewright_ir::{Ir, OpId, Res, Traits, invalid};

fn check_counts(ir: &Ir, op: OpId, role: Role) -> Res<()> {
    let (def, count, what) = (ir.def(op), ir.count(op, role), role.name());
    let (group, fields) = (def.group(role), def.fields_of(role));
    let (variable, fixed) = (group.variable as usize, fields.len() - group.variable as usize);
    if let Some(slot) = group.segments {
        let sizes = sizes_in(ir.slot(op, slot));
        if sizes.len() != fields.len()
            || sizes.iter().any(|&size| size < 0)
            || sizes.iter().sum::<i64>() != count as i64
        {
            return invalid(format!("needs {} {what} segment sizes that add up to {count}", fields.len()));
        }
    } else if count < fixed || (variable == 0 && count > fixed) {
        let bound = if variable == 0 { "" } else { "at least " };
        return invalid(format!("expected {bound}{fixed} {what}s, but found {count}"));
    } else if variable > 1 && !(count - fixed).is_multiple_of(variable) {
        return invalid(format!("cannot share {} {what}s evenly between {variable} fields", count - fixed));
    }
    for field in fields {
        let size = ir.span(op, field).len();
        if field.check_count(size).is_err() {
            let bound = if field.arity == Arity::One { "" } else { "at most " };
            return invalid(format!("expected {bound}one {what} for '{}', but found {size}", field.label()));
        }
    }
    Ok(())
}

/// A predicate's name is its description.
fn description(check: &Function) -> String {
    check.name.rsplit('.').next().unwrap_or_default().replace('_', " ").trim().into()
}

pub(super) fn check_attribute(machine: &mut Machine, slot: &Slot, attr: Attr) -> Res<()> {
    let name = slot.name.as_str().unwrap_or_default();
    if attr.is_none() {
        if slot.required { invalid(format!("requires attribute '{name}'")) } else { Ok(()) }
    } else if !slot.codec.accepts(attr) {
        invalid(format!("attribute '{name}' must be {}, but is {attr}", slot.codec.describe()))
    } else if let Some(check) = slot.check
        && !machine.call(check, &[slot.codec.decode(attr)])?.truth()?
    {
        invalid(format!("attribute '{name}' must be {}, but is {attr}", description(check)))
    } else {
        Ok(())
    }
}

pub fn check_signature(machine: &mut Machine, op: OpId) -> Res<()> {
    check_fields(machine, op, &[Role::Operand, Role::Result, Role::Region, Role::Successor])
}

/// Checks the attributes, and the fields of these roles.
pub(super) fn check_fields(machine: &mut Machine, op: OpId, roles: &[Role]) -> Res<()> {
    let (ir, def) = (machine.ir, machine.ir.def(op));
    if def.traits.any(Traits::UNREGISTERED) {
        return Ok(());
    }
    def.slots.iter().zip(ir.slots(op)).try_for_each(|(slot, attr)| check_attribute(machine, slot, attr))?;
    for &role in roles {
        check_counts(ir, op, role)?;
    }
    let mut typed: Vec<(&Field, Attr)> = Vec::new();
    for field in def.fields.iter().filter(|field| !matches!(field.rule, TypeRule::Any)) {
        match field.role {
            Role::Attribute if ir.slot(op, field.index).is_none() => {}
            Role::Attribute => typed.push((field, ir.slot(op, field.index).ty())),
            role => typed.extend(ir.span(op, field).map(|index| (field, ir.ty(ir.value_at(op, role, index))))),
        }
    }
    // A derived type is looked at once its source is known to be right.
    typed.sort_by_key(|(field, _)| matches!(field.rule, TypeRule::Derived(..)));
    let mut variables = Variables::default();
    typed.into_iter().try_for_each(|(field, ty)| verify_type(machine, op, field, ty, &mut variables))
}

fn verify_type(machine: &mut Machine, op: OpId, field: &Field, ty: Attr, variables: &mut Variables) -> Res<()> {
    let subject = || format!("{} '{}'", field.role.name(), field.label());
    if ty.is_none() {
        return invalid(format!("{} must have a type", subject()));
    }
    field.bind(variables, ty);
    let implied = machine.implied_type(field, variables)?;
    if implied.is_some() && implied != ty {
        return invalid(format!("{} must have type {implied}, but has {ty}", subject()));
    }
    let check = match field.rule {
        TypeRule::Check(check) => Some(check),
        TypeRule::Variable(variable) => machine.ir.def(op).variables[variable],
        _ => None,
    };
    match check {
        Some(check) if !machine.call_once(check, ty)?.truth()? => {
            invalid(format!("{} must be {}, but has type {ty}", subject(), description(check)))
        }
        _ => Ok(()),
    }
}
