//! Python's built-in functions and methods, and the steps that the compiler turns statements into.

use super::numbers::compensated_sum;
use crate::operators::{MAX_ITEMS, compare, position, search};
use crate::{Body, Class, Items, Machine, Map, Operator, Val, builtin, context};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::FromPrimitive;
use rewright_ir::{Cause, Fault, Res, usage};
use std::cell::RefMut;
use std::cmp::Ordering;

impl Machine<'_> {
    /// `kinds` is a class, or a tuple of them.
    #[inline(always)]
    pub fn is_instance(&self, value: &Val, kinds: &Val) -> Res<bool> {
        is_subclass(self.class_of(value), kinds)
    }

    /// `python` is the minor version whose `sum` this is, since that decides how floats are rounded.
    fn total(&mut self, operator: Operator, source: &Val, start: &Val, python: i64) -> Res<Val> {
        let items = self.unordered_items(source)?;
        let total = items.iter().try_fold(start.clone(), |total, item| self.binary(operator, &total, item))?;
        match total {
            Val::Int(_) | Val::Big(_) | Val::Bool(_) => Ok(total),
            Val::Str(_) if operator == Operator::Add => usage("`sum` does not take strings; use `join`"),
            Val::Float(_) if python >= 12 => {
                source.iterable().and_then(|_| compensated_sum(self, start, &items, python))
            }
            _ => source.iterable().map(|_| total),
        }
    }

    /// An iterator may look at the list as it grows.
    pub(crate) fn extend(&mut self, items: &Val, more: &Val) -> Res<()> {
        if more.is_iterator() {
            return self.find(more, |_, item| list(items).map(|mut items| items.push(item)).map(|()| false)).map(drop);
        }
        let more = self.items(more)?;
        list(items).map(|mut items| items.extend(more))
    }

    /// Adds the pairs of `more` to a dict, or its items to a set.
    pub(crate) fn update(&mut self, target: &Val, more: &Val) -> Res<()> {
        let target = map(target)?;
        if let Val::Map(more) = more
            && more.is_set() == target.is_set()
        {
            let more: Vec<_> = more.entries.borrow().iter().map(|(key, value)| (key.clone(), value.clone())).collect();
            target.entries.borrow_mut().extend(more);
            return Ok(());
        }
        if let Val::Seq(more) = more
            && target.is_set()
        {
            let items = more.items.borrow();
            items.iter().try_for_each(|item| item.key().map(drop))?;
            target.entries.borrow_mut().extend(items.iter().map(|item| (item.clone(), Val::None)));
            return Ok(());
        }
        // A table that starts empty would grow twice for the first few keys.
        let room = if more.is_iterator() { 7 } else { more.length()? };
        target.entries.borrow_mut().reserve(room);
        let add = |m: &mut Machine, item: Val| {
            let [key, value] = if target.is_set() { [item, Val::None] } else { m.listed(&item)?.parts()? };
            key.key()?;
            target.entries.borrow_mut().insert(key, value);
            Ok(false)
        };
        self.find(more.iterable()?, add).map(drop)
    }

    /// A new dict or set.
    pub(crate) fn set_of(&mut self, class: u32, source: &Val) -> Res<Val> {
        let made = Val::mapping(class, []);
        self.update(&made, source).map(|()| made)
    }

    /// What a loop would see, as a sequence. One that is so already is not copied.
    #[inline]
    fn listed(&mut self, items: &Val) -> Res<Val> {
        Ok(if let Val::Seq(_) = items { items.clone() } else { Val::sequence(builtin::TUPLE, self.items(items)?) })
    }

    fn concatenate(&mut self, parts: &Val) -> Res<String> {
        parts.seq()?.iter().map(|part| self.display(part)).collect()
    }
}

#[inline(always)]
fn is_subclass(class: &Class, kinds: &Val) -> Res<bool> {
    if let Val::Class(kind) = kinds { Ok(class.is_a(kind.id)) } else { is_subclass_of_any(class, kinds) }
}

fn is_subclass_of_any(class: &Class, kinds: &Val) -> Res<bool> {
    let Val::Seq(seq) = kinds else { return kinds.expected("a class, such as op_class gives for a name") };
    for kind in seq.items.borrow().iter() {
        let is_one = match kind {
            Val::Class(kind) => class.is_a(kind.id),
            more => more.descend(|more| is_subclass_of_any(class, more))??,
        };
        if is_one {
            return Ok(true);
        }
    }
    Ok(false)
}

fn list(value: &Val) -> Res<RefMut<'_, Items>> {
    match value {
        Val::Seq(seq) if seq.class == builtin::LIST => Ok(seq.items.borrow_mut()),
        other => other.expected("a list"),
    }
}

fn map(value: &Val) -> Res<&Map> {
    if let Val::Map(map) = value { Ok(map) } else { value.expected("a dict or set") }
}

fn progression(start: i64, stop: i64, step: i64) -> Res<impl Iterator<Item = i64>> {
    if step == 0 {
        return usage("the step of a range cannot be 0");
    }
    let count = Integer::div_ceil(&(i128::from(stop) - i128::from(start)), &i128::from(step)).max(0);
    if count > MAX_ITEMS as i128 {
        return usage("the range is too long");
    }
    Ok((0..count as i64).map(move |index| start.wrapping_add(index.wrapping_mul(step))))
}

fn range(first: &Val, second: &Val, step: &Val) -> Res<Val> {
    let (start, stop) = if second.is_none() { (0, first.int()?) } else { (first.int()?, second.int()?) };
    Ok(Val::collected(builtin::RANGE, progression(start, stop, step.int()?)?))
}

fn slice(whole: &Val, start: &Val, stop: &Val, step: &Val) -> Res<Val> {
    let positions = |length: usize| {
        let (length, step) = (length as i64, step.optional(Val::int)?.unwrap_or(1));
        let (low, high) = if step > 0 { (0, length) } else { (-1, length - 1) };
        let bound = |given: &Val, default| -> Res<i64> {
            let index = given.optional(Val::int)?.map(|index| if index < 0 { index + length } else { index });
            Ok(index.map_or(default, |index| index.clamp(low, high)))
        };
        let (first, last) = if step > 0 { (low, high) } else { (high, low) };
        progression(bound(start, first)?, bound(stop, last)?, step).map(|all| all.map(|at| at as usize))
    };
    Ok(match whole {
        Val::Str(string) if string.is_ascii() => {
            let bytes = whole.text()?.as_bytes();
            positions(bytes.len())?.map(|at| char::from(bytes[at])).collect::<String>().into()
        }
        Val::Str(_) => {
            let characters: Vec<char> = whole.text()?.chars().collect();
            positions(characters.len())?.map(|at| characters[at]).collect::<String>().into()
        }
        _ => {
            let items = whole.seq()?;
            let class = whole.class_without_ir().filter(|&class| builtin::has(class)).unwrap_or(builtin::TUPLE);
            Val::collected(class, positions(items.len())?.map(|at| items[at].clone()))
        }
    })
}

/// The class of None for `default` means that there is none.
fn extreme(m: &mut Machine, arguments: &Val, default: &Val, better: Ordering) -> Res<Val> {
    let has_default = !matches!(default, Val::Class(class) if class.id == builtin::NONE);
    let listed = match &arguments.seq()?[..] {
        [only @ Val::Seq(_)] => only.clone(),
        [only] => Val::sequence(builtin::TUPLE, m.unordered_items(only)?),
        several if has_default || several.is_empty() => return usage("expected one sequence, or several items"),
        _ => arguments.clone(),
    };
    let items = listed.seq()?;
    let Some(mut best) = items.first() else {
        return if !has_default {
            usage("an empty sequence has no least or greatest item")
        } else {
            Ok(default.clone())
        };
    };
    for item in &items[1..] {
        if compare(item, best)? == Some(better) {
            best = item;
        }
    }
    Ok(best.clone())
}

fn earlier(reverse: &Val) -> Res<Ordering> {
    Ok(if reverse.int()? != 0 { Ordering::Greater } else { Ordering::Less })
}

/// A stable merge sort. The library's cannot stop at an error, and panics on an order that is not total.
fn sorted(items: &[Val], earlier: Ordering, order: fn(&Val, &Val) -> Res<Option<Ordering>>) -> Res<Items> {
    if items.len() < 2 {
        return Ok(items.into());
    }
    let (left, right) = items.split_at(items.len() / 2);
    let [mut left, mut right] =
        [sorted(left, earlier, order)?, sorted(right, earlier, order)?].map(|half| half.into_iter().peekable());
    let mut merged = Items::with_capacity(items.len());
    while let (Some(a), Some(b)) = (left.peek(), right.peek()) {
        let Some(order) = order(b, a)? else { return usage("the items have no order") };
        merged.extend(if order == earlier { right.next() } else { left.next() });
    }
    merged.extend(left.chain(right));
    Ok(merged)
}

/// The text of a number without its blanks and the underscores between its digits.
fn digits(value: &Val) -> Res<String> {
    let text = value.text()?.trim();
    let is_digit = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    if text.match_indices('_').any(|(at, _)| !is_digit(at.wrapping_sub(1)) || !is_digit(at + 1)) {
        return usage(format!("'{text}' is not a number"));
    }
    Ok(text.replace('_', ""))
}

fn integer(m: &mut Machine, value: &Val) -> Res<Val> {
    let number = match value {
        Val::Int(_) => return Ok(value.clone()),
        Val::Float(value) => BigInt::from_f64(value.trunc()),
        Val::Str(_) => digits(value)?.parse().ok(),
        other => Some(other.big()?),
    };
    number.map_or_else(|| usage(format!("{} is not an integer", m.display(value)?)), |number| Ok(number.into()))
}

fn any_text(choices: &Val, test: impl Fn(&str) -> bool) -> Res<bool> {
    let mut found = false;
    if !matches!(choices.class_without_ir(), Some(builtin::STR | builtin::TUPLE)) {
        return choices.expected("a string, or a tuple of them");
    }
    choices.spread(|choice| choice.text().map(|choice| found |= test(choice)))?;
    Ok(found)
}

primitives! { ALL, access: PURE;
    "set_item" (_, container, key, value) => match container {
        Val::Map(map) if map.class == builtin::DICT => {
            let key = key.key()?.clone();
            drop(map.entries.borrow_mut().insert(key, value.clone()))
        }
        other => list(other).and_then(|mut items| position(key, items.len()).map(|index| items[index] = value.clone()))?,
    };
    "get_slice" (_, whole, start, stop, step) => slice(whole, start, stop, step)?;
    "concatenate" (m, parts) => m.concatenate(parts)?;
    "iterable" (_, source) => source.iterable()?.clone();
    "closure" (_, function, captured) => Val::object(builtin::METHOD, [function.function()?.into(), captured.clone()]);
    "generator" (_, step, state) => Val::object(builtin::GENERATOR, [step.function()?.into(), state.clone()]);
    "instance" (_, class, fields) => match class.as_class()?.id {
        class if builtin::has(class) => return usage("expected a class with fields"),
        class => Val::object(class, fields.items()?),
    };
    "sorted_by_first" (_, pairs, reverse) => {
        Val::list(sorted(&pairs.items()?, earlier(reverse)?, |a, b| compare(&a.parts::<2>()?[0], &b.parts::<2>()?[0]))?)
    };
    "recall" (m, function, arguments) => m.recall(function.function()?, arguments)?;
    "fail" (m, is_about_input, message) => {
        Err::<(), _>(Fault::new(if is_about_input.truth()? { Cause::Input } else { Cause::Usage }, m.display(message)?))?
    };

    "Builtins.len" (_, value) => value.length()?;
    "Builtins.range" (_, first, second, step) => range(first, second, step)?;
    "Builtins.iter" (_, items) => items.iterator()?;
    "Builtins.next" (m, iterator, default) => {
        m.next(iterator)?.or(default.seq()?.first().cloned()).map_or_else(|| usage("`next` found no item"), Ok)?
    };
    "Builtins.enumerate" (m, items, start) => {
        let first = start.big().and_then(|_| integer(m, start))?;
        Val::object(builtin::ENUMERATE, [items.iterator()?, first])
    };
    "Builtins.zip" (_, strict, sequences) => {
        let iterators: Items = sequences.each(Val::iterator)?;
        Val::object(builtin::ZIP, [strict.truth()?.into()].into_iter().chain(iterators))
    };
    "Builtins.reversed" (_, items) => items.reversed()?;
    "Builtins.sorted" (m, items, reverse) => Val::list(sorted(&m.unordered_items(items)?, earlier(reverse)?, compare)?);
    "Builtins.min" (m, default, arguments) => extreme(m, arguments, default, Ordering::Less)?;
    "Builtins.max" (m, default, arguments) => extreme(m, arguments, default, Ordering::Greater)?;
    "Builtins.sum" (m, items, start, python) => m.total(Operator::Add, items, start, python.int()?)?;
    "Builtins.prod" (m, items, start) => m.total(Operator::Mul, items, start, 0)?;
    "Builtins.any" (m, items) => m.find(items, |_, item| item.truth())?;
    "Builtins.all" (m, items) => !m.find(items, |_, item| Ok(!item.truth()?))?;
    "Builtins.abs" (m, value) => match value {
        Val::Float(value) => value.abs().into(),
        Val::Bool(value) => i64::from(*value).into(),
        _ if compare(value, &Val::Int(0))? == Some(Ordering::Less) => m.binary(Operator::Negate, value, value)?,
        _ => value.clone(),
    };
    "Builtins.divmod" (m, a, b) => Val::tuple([m.binary(Operator::FloorDiv, a, b)?, m.binary(Operator::Mod, a, b)?]);
    "Builtins.pow" (m, base, exponent) => m.binary(Operator::Pow, base, exponent)?;
    "Builtins.ord" (_, text) => match text.text()?.chars().collect::<Vec<_>>()[..] {
        [only] => u32::from(only),
        _ => return text.expected("one character"),
    };
    "Builtins.chr" (_, code) => char::from_u32(code.natural()?).map_or_else(|| usage("no such character"), |c| Ok(c.to_string()))?;
    "Builtins.isinstance" (m, value, kinds) => m.is_instance(value, kinds)?;
    "Builtins.issubclass" (_, class, kinds) => is_subclass(class.as_class()?, kinds)?;
    "Builtins.type" (m, value) => Class::by_id(m.class_of(value).host_class);
    "Builtins.int" (m, value) => integer(m, value)?;
    "Builtins.bool" (_, value) => value.truth()?;
    "Builtins.float" (_, value) => match value {
        Val::Str(_) => digits(value)?.parse::<f64>().or_else(|_| value.expected("a number"))?,
        other => other.float()?,
    };
    "Builtins.str" (m, value) => m.display(value)?;
    "Builtins.repr" (m, value) => m.represent(value)?;
    "Builtins.tuple" (m, items) => match items {
        Val::Seq(seq) if seq.class == builtin::TUPLE => items.clone(),
        _ => Val::sequence(builtin::TUPLE, m.items(items)?),
    };
    "Builtins.list" (m, items) => Val::sequence(builtin::LIST, m.items(items)?);
    "Builtins.set" (m, items) => m.set_of(builtin::SET, items)?;
    "Builtins.frozenset" (m, items) => m.set_of(builtin::FROZENSET, items)?;
    "Builtins.dict" (m, source) => m.set_of(builtin::DICT, source)?;

    "Int.bit_length" (_, value) => match value {
        Val::Int(value) => i64::from(64 - value.unsigned_abs().leading_zeros()),
        other => other.big()?.bits() as i64,
    };
    "Int.bit_count" (_, value) => value.big()?.magnitude().count_ones() as i64;

    "Tuple.index" (m, items, item) => search(&items.seq()?, item, m.ir)?.map_or_else(|| usage("the item is not in the sequence"), Ok)?;
    "Tuple.count" (m, items, item) => {
        items.seq()?.iter().try_fold(0, |count, other| item.equals_in(other, m.ir).map(|is_one| count + usize::from(is_one)))?
    };
    "List.append" (_, items, item) => list(items)?.push(item.clone());
    "List.extend" (m, items, more) => m.extend(items, more)?;
    "List.pop" (_, items, index) => list(items).and_then(|mut items| position(index, items.len()).map(|index| items.remove(index)))?;
    "List.insert" (_, items, index, item) => {
        let (mut items, index) = (list(items)?, index.int()?);
        let length = items.len() as i64;
        items.insert(if index < 0 { index + length } else { index }.clamp(0, length) as usize, item.clone())
    };
    "List.reverse" (_, items) => list(items)?.reverse();

    "Mapping.get" (_, dict, key, default) => map(dict)?.entries.borrow().get(key.key()?).unwrap_or(default).clone();
    "Mapping.items" (_, dict) => map(dict).map(|_| Val::object(builtin::ITEMS, [dict.clone()]))?;
    "Mapping.keys" (_, dict) => map(dict).map(|_| Val::object(builtin::KEYS, [dict.clone()]))?;
    "Mapping.values" (_, dict) => map(dict).map(|_| Val::object(builtin::VALUES, [dict.clone()]))?;
    "Dict.setdefault" (_, dict, key, default) => {
        let key = key.key()?.clone();
        map(dict)?.entries.borrow_mut().get_or_insert(key, default.clone()).clone()
    };
    "Dict.pop" (_, dict, key, default) => {
        let (dict, key) = (map(dict)?, key.key()?);
        let found = dict.entries.borrow_mut().remove(key).inspect(|_| dict.count_removals(1));
        found.or(default.seq()?.first().cloned()).map_or_else(|| usage("no such key"), Ok)?
    };
    "Dict.update" (m, dict, more) => m.update(dict, more)?;
    "Set.add" (_, set, item) => {
        let item = item.key()?.clone();
        drop(map(set)?.entries.borrow_mut().insert(item, Val::None))
    };
    "Set.discard" (_, set, item) => {
        let (set, item) = (map(set)?, item.key()?);
        set.count_removals(set.entries.borrow_mut().swap_remove(item).iter().len())
    };
    "Set.update" (m, set, more) => m.update(set, more)?;

    "Str.join" (m, separator, parts) => m.items(parts)?.iter().map(Val::text).collect::<Res<Vec<_>>>()?.join(separator.text()?);
    "Str.startswith" (_, text, starts) => text.text().and_then(|text| any_text(starts, |start| text.starts_with(start)))?;
    "Str.endswith" (_, text, ends) => text.text().and_then(|text| any_text(ends, |end| text.ends_with(end)))?;
    "Str.split" (_, text, separator) => match separator.optional(Val::text)? {
        Some("") => return usage("the separator is empty"),
        Some(separator) => Val::list(text.text()?.split(separator)),
        None => Val::list(text.text()?.split(|c: char| c.is_whitespace() || ('\x1c'..='\x1f').contains(&c)).filter(|word| !word.is_empty())),
    };
    "Str.replace" (_, text, old, new) => text.text()?.replace(old.text()?, new.text()?);
}

primitives! { EFFECTS;
    "forget_code" (_, function) => if let Body::Staged(code) = &function.function()?.body { code.forget() };
    "write_text" (_, text, is_error) => context().host.print(text.text()?, is_error.truth()?)?;
}
