//! What `object.name` is, in all but the cases that the interpreter's loop handles itself.

use super::operators::position;
use super::{Class, Frozen, Machine, Member, MemberName, Operator, Val, builtin, prims};
use rewright_ir::{Res, usage};

impl Machine<'_> {
    /// The constant must outlive this machine's use, since it is known by its address.
    #[inline]
    pub fn thaw(&mut self, constant: &Frozen) -> Val {
        match constant {
            Frozen::Plain(plain) => plain.get().clone(),
            _ => self.thawed.entry(constant).or_insert_with(|| constant.thaw()).clone(),
        }
    }

    /// The class in which `object.name` is looked up.
    #[inline(always)]
    pub(super) fn namespace(&self, object: &Val) -> Res<u32> {
        match object {
            Val::Op(op) => match self.ir.op(*op) {
                record if record.has(rewright_ir::ERASED) => self.erased(*op),
                record => Ok(record.class()),
            },
            Val::Class(class) => Ok(class.id),
            other => Ok(other.class_without_ir().unwrap_or(builtin::OP)),
        }
    }

    /// The same, but an erased op may be asked whether it is.
    #[inline(always)]
    pub(super) fn namespace_for(&self, object: &Val, name: MemberName) -> Res<u32> {
        self.namespace(object).or_else(|fault| if name.as_str() == "is_erased" { Ok(builtin::OP) } else { Err(fault) })
    }

    /// `object.name[index]`.
    #[inline(never)]
    pub(super) fn item(&mut self, object: &Val, name: MemberName, index: &Val) -> Res<Val> {
        let (ir, member) = (self.ir, name.of(self.namespace(object)?)?);
        if self.trail.is_none()
            && let (Member::Field(field), &Val::Op(op)) = (member, object)
            && let Some(item) = self.field_item(op, field, index)?
        {
            return Ok(item);
        }
        if let (Member::Reader(primitive), None) = (member, &self.trail) {
            let argument = |block| Ok(ir.argument(block, position(index, ir.arguments(block).len())? as u32).into());
            match (primitive.name, object) {
                ("Op.operands", &Val::Op(op)) => {
                    return Ok(ir.operand(op, position(index, ir.operands(op).len())? as u32).into());
                }
                ("Op.results", &Val::Op(op)) => {
                    return Ok(ir.result(op, position(index, ir.results(op).len())? as u32).into());
                }
                ("Block.arguments", _) => return argument(self.live_block(object)?),
                ("Region.arguments", _) => return argument(ir.region(self.live_region(object)?).first.get()),
                ("Type.shape", Val::Attr(ty)) => {
                    let shape = ty.shape().unwrap_or_default();
                    return Ok(shape[position(index, shape.len())?].into());
                }
                _ => {}
            }
        }
        let whole = self.member(member, object, name)?;
        self.binary(Operator::Index, &whole, index)
    }

    #[inline(never)]
    pub fn member(&mut self, member: &'static Member, object: &Val, name: MemberName) -> Res<Val> {
        match (member, object) {
            (Member::Constant(constant), _) => Ok(self.thaw(constant)),
            (Member::Method(function), Val::Class(_)) => Ok(Val::Function(function)),
            (&Member::Operand(index), &Val::Op(op)) => {
                let operand = self.ir.operands(op).nth(index as usize).into();
                self.trail.is_some().then(|| self.note_field(op, Err(index), &operand));
                Ok(operand)
            }
            (Member::Field(field), &Val::Op(op)) => {
                let content = self.get_field(op, field)?;
                self.trail.is_some().then(|| self.note_field(op, Ok(field), &content));
                Ok(content)
            }
            (Member::Item(index), Val::Seq(seq) | Val::Object(seq)) if *index < seq.items.borrow().len() => {
                Ok(seq.items.borrow()[*index].clone())
            }
            (Member::Parameter(index), Val::Attr(attr)) => prims::parameter(*attr, *index),
            (Member::Reader(primitive), _) => primitive.call(self, std::slice::from_ref(object)),
            (Member::Property(function), _) => self.call(function, std::slice::from_ref(object)),
            (Member::Method(function), _) => {
                Ok(Val::object(builtin::METHOD, [Val::Function(function), object.clone()]))
            }
            (Member::ClassMethod(function), _) => {
                let class = Class::by_id(self.namespace(object)?);
                Ok(Val::object(builtin::METHOD, [Val::Function(function), class.into()]))
            }
            _ => {
                usage(format!("'{}' has no attribute '{}'", Class::by_id(self.namespace(object)?).name, name.as_str()))
            }
        }
    }
}
