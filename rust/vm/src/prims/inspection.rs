//! Primitives that read the IR.

use crate::schema::{OpDef, Role, Schema};
use crate::{Machine, Val};
use rewright_attrs::{Attr, Data};
use rewright_ir::{BlockId, Diagnostic, Dominance, Fault, Id, OpId, RegionId, Res, Severity, Traits, usage};

fn unless_none<T: Id>(id: T) -> Option<T> {
    (id.raw() != 0).then_some(id)
}

fn needed<T: Id>(id: T, otherwise: &str) -> Res<T> {
    unless_none(id).map_or_else(|| usage(otherwise), Ok)
}

fn home(m: &Machine, item: &Val) -> Res<BlockId> {
    Ok(match item {
        Val::Op(_) => m.ir.op(m.live_op(item)?).block.get(),
        _ => m.ir.block_of(m.live_value(item)?),
    })
}

fn allows_branches(m: &Machine, region: RegionId) -> bool {
    let (ir, op) = (m.ir, m.ir.region(region).op.get());
    let Some(position) = op.some().and_then(|op| ir.regions(op).position(|other| other == region)) else {
        return false;
    };
    let field = ir.def(op).fields_of(Role::Region).iter().find(|field| ir.span(op, field).contains(&position));
    match field {
        Some(field) => {
            field.body.blocks.contains(&2)
                && field.body.terminator.is_empty()
                && !ir.is(op, Traits::GRAPH | Traits::NO_TERMINATOR)
        }
        None => ir.blocks_in(region).nth(1).is_some(),
    }
}

fn lookup(m: &Machine, op: OpId, symbol: &Val) -> Res<Option<OpId>> {
    Ok(match symbol {
        Val::Str(name) => m.ir.lookup(op, &[*name]),
        other => match other.attr()?.data() {
            Data::Symbol(path) => m.ir.lookup(op, path),
            _ => m.ir.lookup(op, &[other.attr()?]),
        },
    })
}

primitives! { PURE, access: PURE;
    "Value.type" (m, value) => m.ir.ty(m.live_value(value)?);
    "op_class" (_, name) => OpDef::require(name.text()?)?.class;
    "require" (_, condition) => condition.truth()?.then(|| condition.clone()).ok_or(Fault::NO_MATCH)?;
}

primitives! { OWN, access: OWN;
    "Op.name" (m, op) => m.ir.name(op.op()?);
    "Op.is_registered" (m, op) => !m.ir.is(op.op()?, Traits::UNREGISTERED);
    "Op.operands" (m, op) => Val::tuple(m.ir.operands(m.live_op(op)?));
    "Op.results" (m, op) => Val::tuple(m.ir.results(m.live_op(op)?));
    "Op.result" (m, op) => m.live_value(op)?;
    "Op.regions" (m, op) => Val::tuple(m.ir.regions(m.live_op(op)?));
    "Op.successors" (m, op) => Val::tuple(m.ir.successors(m.live_op(op)?));
    "Op.type" (m, op) => m.ir.ty(m.live_value(op)?);
    "Op.attributes" (m, op) => match m.ir.op(m.live_op(op)?).attrs.get() {
        Attr::NONE => Attr::EMPTY_DICT,
        attrs => attrs,
    };
    "Op.attribute" (m, op, name) => m.ir.attribute(m.live_op(op)?, name.string()?);
    "Op.get" (m, op, name) => m.get_field(m.live_op(op)?, m.ir.def(op.op()?).require_field(name.string()?)?)?;
    "Elementwise.evaluate" (m, op, constants) => {
        let (op, constants): (_, Vec<Attr>) = (m.live_op(op)?, constants.each(Val::attr)?);
        let fits = constants.iter().map(|constant| constant.ty()).eq(m.ir.operands(op).map(|operand| m.ir.ty(operand)));
        match m.ir.def(op).hooks.meaning.filter(|_| fits).map(|meaning| m.evaluate(op, meaning, &constants)) {
            Some(Ok(results)) => Val::tuple(results),
            Some(Err(fault)) if !fault.is_no_match() => return Err(fault),
            _ => Val::None,
        }
    };
}

primitives! { INSIDE, access: INSIDE;
    "Block.ops" (m, block) => Val::tuple(m.ir.ops_in(m.live_block(block)?));
    "Block.first" (m, block) => m.ir.block(m.live_block(block)?).first.get().some();
    "Block.last" (m, block) => m.ir.block(m.live_block(block)?).last.get().some();
    "Region.blocks" (m, region) => Val::tuple(m.ir.blocks_in(m.live_region(region)?));
    "Block.arguments" (m, block) => Val::tuple(m.ir.arguments(m.live_block(block)?));
    "Block.terminator" (m, block) => needed(m.ir.block(m.live_block(block)?).last.get(), "the block is empty")?;
    "Region.is_empty" (m, region) => m.ir.region(m.live_region(region)?).first.get().is_none();
    "Region.entry" (m, region) => needed(m.ir.region(m.live_region(region)?).first.get(), "the region is empty")?;
    "Region.arguments" (m, region) => Val::tuple(m.ir.arguments(m.ir.region(m.live_region(region)?).first.get()));
}

// `Value.uses` shows the order of operands, which the driver exchanges while it tries a rule.
primitives! { OTHERS;
    "Value.uses" (m, value) => Val::tuple(m.ir.uses(m.live_value(value)?).map(|use_| {
        let user = m.ir.use_(use_).owner.get();
        Val::tuple([Val::Op(user), (use_.0 - m.ir.op(user).operands.get()).into()])
    }));
    "Region.allows_branches" (m, region) => allows_branches(m, m.live_region(region)?);
    "Op.remark" (m, op, message) => m.ir.remarks.lock().push((m.ir.op(op.op()?).offset.get(), message.text()?.into()));
    "diagnostic_text" (m, op, message, severity) => m.diagnostic(op.op()?, message.text()?, severity)?.to_string();
}

primitives! { READS, access: READS;
    "Value.has_siblings" (m, value) => m.ir.results(m.ir.definer(m.live_value(value)?)).len() > 1;
    "Value.literal" (m, value) => m.ir.literal(m.live_value(value)?);
    "Value.splat" (m, value) => m.ir.literal(m.live_value(value)?).splat();
    "Value.constant" (m, value) => m.ir.literal(m.live_value(value)?).splat().ok_or(Fault::NO_MATCH)?;
    "Value.op" (m, value) => m.ir.definer(m.live_value(value)?).some();
    "Value.block" (m, value) => m.ir.block_of(m.live_value(value)?).some();
    "Value.index" (m, value) => m.ir.value(m.live_value(value)?).position();
    "Value.users" (m, value) => Val::tuple(m.ir.users(m.live_value(value)?));
    "Value.is_used" (m, value) => m.ir.is_used(m.live_value(value)?);
    "Value.has_one_use" (m, value) => m.ir.only_user(m.live_value(value)?).is_some();
    "Value.match" (m, value, kind) => {
        // Without an op this asks about the class of none, which still checks `kind`.
        let op = m.ir.definer(m.live_value(value)?);
        (m.is_instance(&Val::Op(op), kind)? && op.is_some()).then_some(op).ok_or(Fault::NO_MATCH)?
    };
    "Value.dominates" (m, value, op) => m.ir.can_use(m.live_op(op)?, m.live_value(value)?, |upper, lower| {
        let region = m.ir.block(upper).region.get();
        let tree = || Dominance::new(m.ir, region);
        upper == m.ir.region(region).first.get() || m.editor.trees.entry(region).or_insert_with(tree).dominates(upper, lower)
    });

    "Block.region" (m, block) => m.ir.block(m.live_block(block)?).region.get().some();
    "Block.parent" (m, block) => m.ir.owner(m.live_block(block)?).some();
    "Block.predecessors" (m, block) => Val::tuple(m.ir.users(m.ir.block(m.live_block(block)?).label.get()));
    "Block.has_predecessors" (m, block) => m.ir.is_used(m.ir.block(m.live_block(block)?).label.get());
    "Block.only_predecessor" (m, block) => m.ir.only_user(m.ir.block(m.live_block(block)?).label.get());

    "Region.parent" (m, region) => m.ir.region(m.live_region(region)?).op.get().some();
    "Region.contains" (m, region, item) => m.encloses(m.live_region(region)?, home(m, item)?);

    "Op.location" (m, op) => m.ir.location(m.ir.origin(m.live_op(op)?));
    "Op.block" (m, op) => needed(m.ir.op(m.live_op(op)?).block.get(), "the top module is in no block")?;
    "Op.parent" (m, op) => m.ir.parent(m.live_op(op)?).some();
    "Op.next" (m, op) => m.ir.op(m.live_op(op)?).next.get().some();
    "Op.previous" (m, op) => m.ir.op(m.live_op(op)?).previous.get().some();
    "Op.is_erased" (m, op) => m.ir.is_erased(op.op()?);
    "Op.is_pure" (m, op) => m.ir.effects(m.live_op(op)?).is_pure();
    "Op.is_before" (m, op, other) => match home(m, op)? == home(m, other)? {
        true => m.ir.is_before(op.op()?, other.op()?),
        false => return usage("`is_before` compares ops of one block"),
    };
    "Op.contains" (m, op, other) => m.ir.ancestors(m.live_op(other)?).any(|outer| Val::Op(outer) == *op);
    "Op.symbol_references" (m, op) => Val::tuple(m.ir.symbol_references(m.live_op(op)?));
    "Op.lookup" (m, op, symbol) => lookup(m, m.live_op(op)?, symbol)?;
    "Op.walk" (m, op, kind) => {
        kind.optional(|kind| m.is_instance(op, kind))?;
        let all = m.ir.walk(m.live_op(op)?).map(Val::Op);
        Val::tuple(all.filter(|op| kind.is_none() || m.is_instance(op, kind).unwrap_or(false)))
    };
}

impl Machine<'_> {
    pub fn diagnostic(&self, op: OpId, message: &str, severity: &Val) -> Res<Diagnostic> {
        let Some(severity) = Severity::named(severity.text()?) else {
            return usage("the severity is error, warning, remark or note");
        };
        Ok(Diagnostic::at(&self.ir.source, Some(self.ir.op(op).offset.get()), severity, message))
    }
}
