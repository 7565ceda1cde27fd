//! Calls of functions and classes, and their frames.

use super::slot::{copy, release, taken};
use super::{Body, Class, Frozen, Function, Machine, Member, MemberName, Val, builtin, prims};
use rewright_attrs::{Attr, Data};
use rewright_ir::{Res, usage};
use std::sync::LazyLock;

/// Deep enough for a hook or a helper to recurse through the deepest input.
const MAX_CALLS: u32 = 32_768;

static NEW: LazyLock<MemberName> = LazyLock::new(|| MemberName::new("__new__"));

/// The function whose parameters, after the first, are the fields of a named tuple.
pub(super) fn record_constructor(class: &'static Class) -> Res<Option<&'static Function>> {
    Ok(match class.is_a(builtin::TUPLE).then(|| NEW.of(class.id)).transpose()? {
        Some(Member::Constant(Frozen::Plain(new))) => new.get().function().ok(),
        _ => None,
    })
}

/// The parameters of a dialect's type or attribute, with those that were given by name put in their places.
fn in_order(class: &'static Class, mut arguments: Vec<Val>, keywords: &[Attr]) -> Res<Vec<Val>> {
    let named = arguments.split_off(arguments.len() - keywords.len());
    let mut placed = Vec::new();
    for (keyword, value) in keywords.iter().map(|keyword| keyword.as_str().unwrap_or_default()).zip(named) {
        match MemberName::new(keyword).of(class.id)? {
            &Member::Parameter(index) if index >= arguments.len() => placed.push((index, value)),
            Member::Parameter(_) => {
                return usage(format!("{} got '{keyword}' both by position and by name", class.name));
            }
            _ => return usage(format!("{} has no parameter '{keyword}'", class.name)),
        }
    }
    placed.sort_by_key(|(index, _)| *index);
    arguments.extend(placed.into_iter().map(|(_, value)| value));
    Ok(arguments)
}

impl Machine<'_> {
    #[inline(always)]
    pub fn new_frame(&mut self) -> Vec<Val> {
        self.spare_frames.pop().unwrap_or_else(|| Vec::with_capacity(32))
    }

    #[inline(always)]
    pub(super) fn drop_frame(&mut self, mut frame: Vec<Val>) {
        frame.iter_mut().filter(|value| !value.is_plain()).for_each(release);
        // SAFETY: shortening is always sound, and what is cut off needs no drop.
        unsafe { frame.set_len(0) };
        self.spare_frames.push(frame);
    }

    pub fn call(&mut self, function: &'static Function, arguments: &[Val]) -> Res<Val> {
        let mut frame = self.new_frame();
        arguments.iter().for_each(|argument| frame.push(copy(argument)));
        self.invoke(function, frame, &[])
    }

    /// Calls a function on the arguments in `frame`, of which the last have `keywords`.
    #[inline(always)]
    pub fn invoke(&mut self, function: &'static Function, mut frame: Vec<Val>, keywords: &[Attr]) -> Res<Val> {
        function.bind(&mut frame, keywords)?;
        match &function.body {
            Body::Staged(_) => self.enter(function, frame),
            Body::Primitive(primitive) => {
                let result = taken(primitive.call(self, &frame));
                self.drop_frame(frame);
                result
            }
        }
    }

    /// Runs a staged function on one argument for each parameter.
    #[inline(always)]
    pub(super) fn enter(&mut self, function: &'static Function, frame: Vec<Val>) -> Res<Val> {
        if self.depth % 8 == 7 { self.enter_deeply(function, frame) } else { self.execute(function, frame) }
    }

    #[inline(never)]
    fn enter_deeply(&mut self, function: &'static Function, frame: Vec<Val>) -> Res<Val> {
        if self.depth >= MAX_CALLS {
            return usage("staged functions call each other too deeply");
        }
        rewright_ir::deep(|| self.execute(function, frame))
    }

    /// Calls the method `name` of the first argument, if it has one.
    pub fn try_method(&mut self, name: MemberName, arguments: &[Val]) -> Res<Option<Val>> {
        match name.of(self.class_of(&arguments[0]).id)? {
            Member::Method(function) => self.call(function, arguments).map(Some),
            _ => Ok(None),
        }
    }

    pub fn call_value(&mut self, callee: &Val, mut arguments: Vec<Val>, keywords: &[Attr]) -> Res<Val> {
        match callee {
            Val::Function(function) => self.invoke(function, arguments, keywords),
            Val::Class(class) => self.construct(class, arguments, keywords),
            // A closure is a method of the tuple of what it has captured.
            Val::Object(method) if method.class == builtin::METHOD => {
                let function = method.items.borrow()[0].function()?;
                arguments.insert(0, copy(&method.items.borrow()[1]));
                self.invoke(function, arguments, keywords)
            }
            other => other.expected("a function"),
        }
    }

    fn construct(&mut self, class: &'static Class, mut arguments: Vec<Val>, keywords: &[Attr]) -> Res<Val> {
        if class.is_a(builtin::OP) {
            let op = self.build(class, &arguments, keywords);
            self.drop_frame(arguments);
            return op.map(Val::Op);
        }
        if let Some(&def) = class.dialect_def.get() {
            let parameters = prims::parameters_for(def, &in_order(class, arguments, keywords)?)?;
            return Attr::checked(Data::Dialect { def, parameters }).map(Val::Attr).or_else(usage);
        }
        if let Some(new) = record_constructor(class)? {
            arguments.insert(0, Val::None);
            new.bind(&mut arguments, keywords)?;
            let record = Val::sequence(class.id, arguments.drain(1..).collect());
            self.drop_frame(arguments);
            return Ok(record);
        }
        match NEW.of(class.id)? {
            Member::Method(function) => self.invoke(function, arguments, keywords),
            _ => usage(format!("staged code cannot make a {}; use a NamedTuple", class.name)),
        }
    }
}
