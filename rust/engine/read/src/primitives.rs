//! The parser that syntax hooks are given.

use crate::Reader;
use crate::state::{State, read_name};
use rewright_attrs::{Attr, Data, Parsed, Parser};
use rewright_ir::{Res, invalid, usage};
use rewright_vm::schema::OpDef;
use rewright_vm::{Guest, Machine, Val};

fn resolve(m: &mut Reader, name: &Val, ty: &Val) -> Res<Val> {
    let mention = m.state.mention(name)?;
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

fn affine_expr(m: &mut Reader, dims: &Val, symbols: &Val) -> Res<Attr> {
    let (Val::Seq(dims), Val::Seq(symbols)) = (dims, symbols) else { return usage("expected two lists") };
    let State { p, templates, .. } = &mut *m.state;
    let mut leaf = |p: &mut Parser, is_symbol: bool| -> Parsed<Attr> {
        templates.note_mention(p.pos as u32);
        let Ok(name) = read_name(p) else { return p.error("expected an operand") };
        // A name keeps the role that it had where it first occurred.
        let is_symbol = is_symbol != if is_symbol { dims } else { symbols }.items.borrow().contains(&name);
        let mut names = if is_symbol { symbols } else { dims }.items.borrow_mut();
        let position = names.iter().position(|known| *known == name).unwrap_or(names.len());
        if position == names.len() {
            names.push(name);
        }
        Ok(Attr::new(if is_symbol { Data::AffineSymbol(position as u32) } else { Data::AffineDim(position as u32) }))
    };
    Ok(p.affine_expr_with(&mut leaf)?)
}

impl<'a> Guest<'a> for State<'a> {
    fn call(&mut self, machine: &mut Machine<'a>, primitive: usize, arguments: &[Val]) -> Res<Val> {
        BODIES[primitive](&mut Reader { machine, state: self }, arguments)
    }
}

rewright_vm::guest_primitives! { PRIMITIVES, Reader;
    "Parser.peek" (m, token) => match token.text()?.as_bytes() {
        &[sigil @ (b'%' | b'@' | b'^' | b'"' | b'#' | b'!')] => m.p().peek() == sigil,
        _ => m.token_follows(token.text()?),
    };
    "Parser.accept" (m, token) => m.p().eat_token(token.text()?);
    "Parser.expect" (m, tokens) => tokens.spread(|token| Ok(m.p().expect_token(token.text()?)?))?;
    "Parser.peek_keyword" (m) => m.p().peek_word();
    "Parser.keyword" (m) => match m.p().word() {
        None => m.p().error("expected a keyword")?,
        word => word,
    };
    "Parser.integer" (m) => m.p().integer()?;
    "Parser.string" (m) => Val::Str(Attr::byte_string(m.p().string()?));
    "Parser.symbol" (m) => Val::Str(m.p().symbol_name()?);
    "Parser.type" (m) => m.p().ty()?;
    "Parser.types" (m) => Val::tuple(m.state.types()?);
    "Parser.arrow_types" (m) => Val::tuple(if m.p().eat_token("->") { m.state.result_types()? } else { Default::default() });
    "Parser.attribute" (m, ty) => match ty.optional(Val::ty)? {
        Some(ty) => m.p().attribute_of(ty)?,
        None => m.p().attribute()?,
    };
    "Parser.attributes" (m, keyword) => {
        let is_there = if keyword.truth()? { m.p().eat_token("attributes") } else { m.p().peek() == b'{' };
        if is_there { m.p().dictionary()? } else { Attr::EMPTY_DICT }
    };
    "Parser.field" (m, kind, name) => {
        let codec = &OpDef::load(kind.as_class()?)?.require_slot(name.string()?)?.1.codec;
        codec.decode(codec.parse(m.p(), false)?)
    };
    "Parser.operand" (m) => read_name(m.p())?;
    "Parser.operands" (m) => {
        let (mut names, mut end) = (Vec::new(), m.p().pos);
        while (names.is_empty() || m.p().eat(b',')) && m.p().peek() == b'%' {
            names.push(read_name(m.p())?);
            end = m.p().pos;
        }
        m.p().pos = end;
        Val::tuple(names)
    };
    "Parser.resolve" (m, name, ty) => resolve(m, name, ty)?;
    "Parser.resolve_all" (m, names, types) => {
        Val::tuple(paired(names, types)?.iter().map(|(name, ty)| resolve(m, name, ty)).collect::<Res<Vec<_>>>()?)
    };
    "Parser.argument_location" (m, name) => m.state.mention(name).and_then(|name| m.state.argument_location(name.offset))?;
    "Parser.region" (m, names, types) => {
        let arguments = paired(names, types)?.iter().map(|(name, ty)| Ok((m.state.mention(name)?, ty.ty()?))).collect::<Res<Vec<_>>>()?;
        m.read_region(&arguments, true)?
    };
    "Parser.new_region" (m) => m.machine.editor.new_region(m.machine.ir);
    "Parser.op" (m, block) => m.read_inner_op(m.machine.live_block(block)?)?;
    "Parser.successor" (m) => m.read_successor()?;
    "Parser.affine_expr" (m, dims, symbols) => affine_expr(m, dims, symbols)?;
    "Parser.note_later_spelling" (m) => m.state.has_later_spelling = true;
    "Parser.fail" (m, message) => m.p().error::<()>(message.text()?)?;

}
