//! The parser and printer of syntax hooks.

use super::display;
use crate::fault::{Res, invalid, usage};
use crate::schema::{OpDef, Role, Slot};
use crate::vm::{Machine, Seen, Val};
use rewright_attrs::{Attr, Data, Parsed, Parser};

fn slot(def: &'static OpDef, name: &Val) -> Res<(u32, &'static Slot)> {
    match def.require_field(name.string()?)? {
        field if field.role == Role::Attribute => Ok((field.index, &def.slots[field.index as usize])),
        field => usage(format!("'{}' is not an attribute", field.label())),
    }
}

fn resolve(m: &mut Machine, name: &Val, ty: &Val) -> Res<Val> {
    let mention = m.r().mention(name)?;
    m.resolve(mention, ty.ty()?).map(Val::Value)
}

fn paired(names: &Val, types: &Val) -> Res<Vec<(Val, Val)>> {
    let names = names.items()?;
    let types =
        if let Val::Attr(_) = types { smallvec::smallvec![types.clone(); names.len()] } else { types.items()? };
    if names.len() != types.len() {
        return invalid(format!("has {} values, but {} types for them", names.len(), types.len()));
    }
    Ok(names.into_iter().zip(types).collect())
}

fn affine_expr(m: &mut Machine, dims: &Val, symbols: &Val) -> Res<Attr> {
    let (Val::Seq(dims), Val::Seq(symbols)) = (dims, symbols) else { return usage("expected two lists") };
    let mut leaf = |p: &mut Parser, is_symbol: bool| -> Parsed<Attr> {
        let Ok(name) = crate::text::read_name(p) else { return p.error("expected an operand") };
        // A name keeps the role that it had where it first occurred.
        let is_symbol = is_symbol != if is_symbol { dims } else { symbols }.items.borrow().contains(&name);
        let mut names = if is_symbol { symbols } else { dims }.items.borrow_mut();
        let position = names.iter().position(|known| *known == name).unwrap_or(names.len());
        if position == names.len() {
            names.push(name);
        }
        Ok(Attr::new(if is_symbol { Data::AffineSymbol(position as u32) } else { Data::AffineDim(position as u32) }))
    };
    Ok(m.p().affine_expr_with(&mut leaf)?)
}

fn write(m: &mut Machine, item: &Val) -> Res<()> {
    let (ir, w) = (m.ir, m.w());
    match item {
        Val::Str(text) => w.printer.out.extend_from_slice(text.as_bytes().unwrap_or_default()),
        Val::Int(value) => w.printer.integer(*value),
        Val::Bool(value) => w.text(if *value { "true" } else { "false" }),
        Val::Big(_) => w.text(&display(item)),
        Val::Attr(attr) => w.printer.attribute(*attr),
        Val::Value(value) => w.value(ir, *value),
        Val::Block(block) => w.label(ir, *block),
        other => {
            for (index, item) in other.seq()?.iter().enumerate() {
                m.w().text(if index > 0 { ", " } else { "" });
                write(m, item)?;
            }
        }
    }
    Ok(())
}

fn bytes(text: &Val) -> Res<&'static [u8]> {
    Ok(text.string()?.as_bytes().unwrap_or_default())
}

primitives! { ALL, sees: NOTHING;
    "Parser.peek" (m, _, token) => match token.text()?.as_bytes() {
        &[sigil @ (b'%' | b'@' | b'^' | b'"' | b'#' | b'!')] => m.p().peek() == sigil,
        _ => m.token_follows(token.text()?),
    };
    "Parser.accept" (m, _, token) => m.p().eat_token(token.text()?);
    "Parser.expect" (m, _, tokens) => tokens.spread(|token| Ok(m.p().expect_token(token.text()?)?))?;
    "Parser.peek_keyword" (m, _) => m.p().peek_word();
    "Parser.keyword" (m, _) => match m.p().word() {
        None => m.p().error("expected a keyword")?,
        word => word,
    };
    "Parser.integer" (m, _) => m.p().integer()?;
    "Parser.string" (m, _) => Val::Str(Attr::byte_string(m.p().string()?));
    "Parser.symbol" (m, _) => Val::Str(m.p().symbol_name()?);
    "Parser.type" (m, _) => m.p().ty()?;
    "Parser.types" (m, _) => Val::tuple(m.r().types()?);
    "Parser.arrow_types" (m, _) => Val::tuple(if m.p().eat_token("->") { m.r().result_types()? } else { Default::default() });
    "Parser.attribute" (m, _, ty) => match ty.optional(Val::ty)? {
        Some(ty) => m.p().attribute_of(ty)?,
        None => m.p().attribute()?,
    };
    "Parser.attributes" (m, _, keyword) => {
        let is_there = if keyword.truth()? { m.p().eat_token("attributes") } else { m.p().peek() == b'{' };
        if is_there { m.p().dictionary()? } else { Attr::EMPTY_DICT }
    };
    "Parser.field" (m, _, kind, name) => {
        let codec = &slot(OpDef::load(kind.as_class()?)?, name)?.1.codec;
        codec.decode(codec.parse(m.p(), false)?)
    };
    "Parser.operand" (m, _) => crate::text::read_name(m.p())?;
    "Parser.operands" (m, _) => {
        let (mut names, mut end) = (Vec::new(), m.p().pos);
        while (names.is_empty() || m.p().eat(b',')) && m.p().peek() == b'%' {
            names.push(crate::text::read_name(m.p())?);
            end = m.p().pos;
        }
        m.p().pos = end;
        Val::tuple(names)
    };
    "Parser.resolve" (m, _, name, ty) => resolve(m, name, ty)?;
    "Parser.resolve_all" (m, _, names, types) => {
        Val::tuple(paired(names, types)?.iter().map(|(name, ty)| resolve(m, name, ty)).collect::<Res<Vec<_>>>()?)
    };
    "Parser.argument_location" (m, _, name) => m.r().mention(name).and_then(|name| m.r().argument_location(name.offset))?;
    "Parser.region" (m, _, names, types) => {
        let arguments = paired(names, types)?.iter().map(|(name, ty)| Ok((m.r().mention(name)?, ty.ty()?))).collect::<Res<Vec<_>>>()?;
        m.read_region(&arguments, true)?
    };
    "Parser.new_region" (m, _) => m.editor.new_region(m.ir);
    "Parser.op" (m, _, block) => m.read_inner_op(m.live_block(block)?)?;
    "Parser.successor" (m, _) => m.read_successor()?;
    "Parser.affine_expr" (m, _, dims, symbols) => affine_expr(m, dims, symbols)?;
    "Parser.fail" (m, _, message) => m.p().error::<()>(message.text()?)?;

    "Printer.write" (m, _, items) => items.seq()?.iter().try_for_each(|item| write(m, item))?;
    "Printer.string" (m, _, text) => m.w().printer.string(bytes(text)?);
    "Printer.symbol" (m, _, name) => m.w().printer.symbol_name(bytes(name)?);
    "Printer.arrow_types" (m, _, types) => if types.truth()? {
        let bare = matches!(&types.seq()?[..], [Val::Attr(only)] if !matches!(only.data(), Data::FunctionType { .. }));
        m.w().text(if bare { " -> " } else { " -> (" });
        write(m, types)?;
        m.w().text(if bare { "" } else { ")" });
    };
    "Printer.attribute_without_type" (m, _, attr) => m.w().printer.attribute_without_type(attr.attr()?);
    "Printer.attributes" (m, _, op, elide, keyword) => {
        m.write_attributes(op.op()?, &elide.each::<_, Vec<_>>(Val::string)?, keyword.truth()?)
    };
    "Printer.field" (m, _, op, name) => {
        let (ir, op) = (m.ir, op.op()?);
        let (index, slot) = slot(ir.def(op), name)?;
        slot.codec.print(&mut m.w().printer, ir.slot(op, index), false)
    };
    "Printer.argument_location" (m, _, argument) => {
        let (ir, argument) = (m.ir, m.value(argument)?);
        m.see(Seen::CONTEXT);
        m.w().argument_location(ir, argument)
    };
    "Printer.region" (m, _, region, arguments, terminator, indent) => {
        let indent = indent.natural()? as usize;
        m.w().indent += indent;
        m.write_region(region.region()?, arguments.truth()?, terminator.truth()?, false)?;
        m.w().indent -= indent;
    };
    "Printer.op" (m, _, op) => crate::deep(|| m.write_unnamed_op(op.op()?))?;
    "Printer.affine_expr" (m, _, expr, dims, symbols) => {
        let (ir, dims, symbols) = (m.ir, m.live_values(dims)?, m.live_values(symbols)?);
        m.w().affine_expr(ir, expr.attr()?, &dims, &symbols)
    };
    "Printer.newline" (m, _, indent) => m.w().newline(indent.natural()? as usize);
}
