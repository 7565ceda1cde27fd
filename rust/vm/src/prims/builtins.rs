//! Python's built-in functions and methods, and the steps that the compiler turns statements into.

use crate::operators::{MAX_ITEMS, compare, position};
use crate::{Class, Items, Machine, Map, Operator, Seen, Val, builtin};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::FromPrimitive;
use rewright_ir::{Cause, Fault, Res, usage};
use std::cell::RefMut;
use std::cmp::Ordering;

/// Python's `str`.
pub fn display(value: &Val) -> String {
    let inner = |item: &Val| match item {
        Val::Str(_) => format!("'{}'", display(item)),
        _ => item.descend(display).unwrap_or_else(|_| "...".into()),
    };
    match value {
        Val::None => "None".into(),
        Val::Bool(value) => if *value { "True" } else { "False" }.into(),
        Val::Int(value) => value.to_string(),
        Val::Big(value) => value.to_string(),
        Val::Float(value) => {
            let text = format!("{value:?}").to_lowercase();
            match text.split_once('e').map(|(digits, power)| (digits, power.parse::<i32>())) {
                Some((digits, Ok(power))) => format!("{digits}e{power:+03}"),
                _ => text,
            }
        }
        Val::Str(text) => text.as_str().map_or_else(|| text.to_string(), String::from),
        Val::Attr(attr) => attr.to_string(),
        Val::Name(spelling, _) => {
            Seen::CONTEXT.note();
            format!("%{}", spelling.as_str().unwrap_or_default())
        }
        Val::Seq(seq) => {
            let items: Vec<String> = seq.items.borrow().iter().map(inner).collect();
            match (seq.class, items.len()) {
                (builtin::LIST, _) => format!("[{}]", items.join(", ")),
                (_, 1) => format!("({},)", items[0]),
                _ => format!("({})", items.join(", ")),
            }
        }
        Val::Map(map) => {
            let entry = |(key, value)| match map.class {
                builtin::SET => inner(key),
                _ => format!("{}: {}", inner(key), inner(value)),
            };
            format!("{{{}}}", map.entries.borrow().iter().map(entry).collect::<Vec<_>>().join(", "))
        }
        other => format!("<{}>", other.class_name()),
    }
}

impl Machine<'_> {
    /// `kinds` is a class, or a tuple of them.
    #[inline(always)]
    pub fn is_instance(&self, value: &Val, kinds: &Val) -> Res<bool> {
        is_subclass(self.class_of(value), kinds)
    }

    fn total(&mut self, operator: Operator, items: &Val, start: &Val) -> Res<Val> {
        items.items()?.iter().try_fold(start.clone(), |total, item| self.binary(operator, &total, item))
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

fn range(first: &Val, second: &Val, step: &Val) -> Res<Val> {
    let (start, stop) = if second.is_none() { (0, first.int()?) } else { (first.int()?, second.int()?) };
    let step = step.int()?;
    if step == 0 {
        return usage("the step of a range cannot be 0");
    }
    let count = Integer::div_ceil(&(i128::from(stop) - i128::from(start)), &i128::from(step)).max(0);
    if count > MAX_ITEMS as i128 {
        return usage("the range is too long");
    }
    Ok(Val::tuple((0..count as i64).map(|index| start.wrapping_add(index.wrapping_mul(step)))))
}

/// What a loop would see, as a sequence. One that is so already is not copied.
fn listed(items: &Val) -> Res<Val> {
    Ok(if let Val::Seq(_) = items { items.clone() } else { Val::tuple(items.items()?) })
}

fn slice(whole: &Val, start: &Val, stop: &Val, step: &Val) -> Res<Val> {
    let listed = listed(whole)?;
    let (items, step) = (listed.seq()?, step.optional(Val::int)?.unwrap_or(1));
    let length = items.len() as i64;
    let (low, high) = if step > 0 { (0, length) } else { (-1, length - 1) };
    let bound = |given: &Val, default| -> Res<Val> {
        let index = given.optional(Val::int)?.map(|index| if index < 0 { index + length } else { index });
        Ok(index.map_or(default, |index| index.clamp(low, high)).into())
    };
    let (first, last) = if step > 0 { (low, high) } else { (high, low) };
    let part: Items = range(&bound(start, first)?, &bound(stop, last)?, &step.into())?
        .each(|index| Ok(items[index.int()? as usize].clone()))?;
    Ok(match whole {
        Val::Str(_) => part.iter().map(display).collect::<String>().into(),
        Val::Seq(seq) if seq.class == builtin::LIST => Val::list(part),
        _ => Val::tuple(part),
    })
}

/// A class for `default` means that there is none.
fn extreme(arguments: &Val, default: &Val, better: Ordering) -> Res<Val> {
    let listed = match &arguments.seq()?[..] {
        [only] => listed(only)?,
        _ => arguments.clone(),
    };
    let items = listed.seq()?;
    let Some(mut best) = items.first() else {
        return if let Val::Class(_) = default {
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

/// A stable merge sort. The library's cannot stop at an error, and panics on an order that is not total.
fn sorted(items: &[Val], earlier: Ordering) -> Res<Items> {
    if items.len() < 2 {
        return Ok(items.into());
    }
    let (left, right) = items.split_at(items.len() / 2);
    let [mut left, mut right] =
        [sorted(left, earlier)?, sorted(right, earlier)?].map(|half| half.into_iter().peekable());
    let mut merged = Items::with_capacity(items.len());
    while let (Some(a), Some(b)) = (left.peek(), right.peek()) {
        let Some(order) = compare(b, a)? else { return usage("the items have no order") };
        merged.extend(if order == earlier { right.next() } else { left.next() });
    }
    merged.extend(left.chain(right));
    Ok(merged)
}

fn zip(sequences: &Val, strict: bool) -> Res<Val> {
    let all: Vec<Items> = sequences.each(Val::items)?;
    let length = all.iter().map(|items| items.len()).min().unwrap_or(0);
    if strict && all.iter().any(|items| items.len() != length) {
        return usage("the sequences differ in length");
    }
    Ok(Val::tuple((0..length).map(|index| Val::tuple(all.iter().map(|items| items[index].clone())))))
}

fn pairs(source: &Val) -> Res<Vec<(Val, Val)>> {
    match source {
        Val::Map(map) => Ok(map.entries.borrow().iter().map(|(key, value)| (key.clone(), value.clone())).collect()),
        other => other.each(|pair| pair.parts().map(|[key, value]| (key, value))),
    }
}

fn integer(value: &Val) -> Res<Val> {
    let number = match value {
        Val::Float(value) => BigInt::from_f64(value.trunc()),
        Val::Str(_) => value.text()?.trim().parse().ok(),
        other => Some(other.big()?),
    };
    number.map_or_else(|| usage(format!("{} is not an integer", display(value))), |number| Ok(number.into()))
}

fn length(value: &Val) -> Res<usize> {
    match value {
        Val::Seq(seq) => Ok(seq.items.borrow().len()),
        Val::Map(map) => Ok(map.entries.borrow().len()),
        other => Ok(other.items()?.len()),
    }
}

fn any_text(choices: &Val, test: impl Fn(&str) -> bool) -> Res<bool> {
    let mut found = false;
    choices.spread(|choice| choice.text().map(|choice| found |= test(choice)))?;
    Ok(found)
}

primitives! { ALL, sees: NOTHING;
    "set_item" (_, container, key, value) => match container {
        Val::Map(map) => drop(map.entries.borrow_mut().insert(key.clone(), value.clone())),
        other => list(other).and_then(|mut items| position(key, items.len()).map(|index| items[index] = value.clone()))?,
    };
    "get_slice" (_, whole, start, stop, step) => slice(whole, start, stop, step)?;
    "concatenate" (_, parts) => parts.seq()?.iter().map(display).collect::<String>();
    "add_in_place" (m, target, value) => match target {
        Val::Seq(seq) if seq.class == builtin::LIST => {
            let more = value.items()?;
            list(target)?.extend(more);
            target.clone()
        }
        _ => m.binary(Operator::Add, target, value)?,
    };
    "recall" (m, function, arguments) => m.recall(function.function()?, arguments)?;
    "fail" (_, is_about_input, message) => {
        Err::<(), _>(Fault::new(if is_about_input.truth()? { Cause::Input } else { Cause::Usage }, display(message)))?
    };

    "Builtins.len" (_, value) => length(value)?;
    "Builtins.range" (_, first, second, step) => range(first, second, step)?;
    "Builtins.enumerate" (_, items, start) => {
        Val::tuple((start.int()?..).zip(items.items()?).map(|(index, item)| Val::tuple([index.into(), item])))
    };
    "Builtins.zip" (_, strict, sequences) => zip(sequences, strict.truth()?)?;
    "Builtins.reversed" (_, items) => Val::tuple(items.items()?.into_iter().rev());
    "Builtins.sorted" (_, items, reverse) => {
        Val::list(sorted(&items.items()?, if reverse.truth()? { Ordering::Greater } else { Ordering::Less })?)
    };
    "Builtins.min" (_, default, arguments) => extreme(arguments, default, Ordering::Less)?;
    "Builtins.max" (_, default, arguments) => extreme(arguments, default, Ordering::Greater)?;
    "Builtins.sum" (m, items, start) => m.total(Operator::Add, items, start)?;
    "Builtins.prod" (m, items, start) => m.total(Operator::Mul, items, start)?;
    "Builtins.any" (_, items) => items.items()?.iter().try_fold(false, |any, item| item.truth().map(|truth| any || truth))?;
    "Builtins.all" (_, items) => items.items()?.iter().try_fold(true, |all, item| item.truth().map(|truth| all && truth))?;
    "Builtins.abs" (m, value) => match value {
        Val::Float(value) => value.abs().into(),
        Val::Bool(value) => i64::from(*value).into(),
        _ if compare(value, &Val::Int(0))? == Some(Ordering::Less) => m.binary(Operator::Negate, value, value)?,
        _ => value.clone(),
    };
    "Builtins.divmod" (m, a, b) => Val::tuple([m.binary(Operator::FloorDiv, a, b)?, m.binary(Operator::Mod, a, b)?]);
    "Builtins.pow" (m, base, exponent) => m.binary(Operator::Pow, base, exponent)?;
    "Builtins.gcd" (_, values) => values.seq()?.iter().try_fold(BigInt::ZERO, |gcd, value| value.big().map(|value| gcd.gcd(&value)))?;
    "Builtins.isnan" (_, value) => value.float()?.is_nan();
    "Builtins.isinf" (_, value) => value.float()?.is_infinite();
    "Builtins.isfinite" (_, value) => value.float()?.is_finite();
    "Builtins.copysign" (_, value, sign) => value.float()?.copysign(sign.float()?);
    "Builtins.isinstance" (m, value, kinds) => m.is_instance(value, kinds)?;
    "Builtins.issubclass" (_, class, kinds) => is_subclass(class.as_class()?, kinds)?;
    "Builtins.type" (m, value) => Class::by_id(m.class_of(value).host_class);
    "Builtins.int" (_, value) => integer(value)?;
    "Builtins.bool" (_, value) => value.truth()?;
    "Builtins.float" (_, value) => match value {
        Val::Str(_) => value.text()?.parse::<f64>().or_else(|_| value.expected("a number"))?,
        other => other.float()?,
    };
    "Builtins.str" (_, value) => display(value);
    "Builtins.tuple" (_, items) => Val::sequence(builtin::TUPLE, items.items()?);
    "Builtins.list" (_, items) => Val::sequence(builtin::LIST, items.items()?);
    "Builtins.set" (_, items) => Val::mapping(builtin::SET, items.items()?.into_iter().map(|item| (item, Val::None)));
    "Builtins.dict" (_, source) => Val::mapping(builtin::DICT, pairs(source)?);

    "Int.bit_length" (_, value) => match value {
        Val::Int(value) => i64::from(64 - value.unsigned_abs().leading_zeros()),
        other => other.big()?.bits() as i64,
    };
    "Int.bit_count" (_, value) => value.big()?.magnitude().count_ones() as i64;

    "Tuple.index" (_, items, item) => match items.seq()?.iter().position(|other| other == item) {
        None => return usage(format!("{} is not in the sequence", display(item))),
        index => index,
    };
    "Tuple.count" (_, items, item) => items.seq()?.iter().filter(|other| *other == item).count();
    "List.append" (_, items, item) => list(items)?.push(item.clone());
    "List.extend" (_, items, more) => more.items().and_then(|more| list(items).map(|mut items| items.extend(more)))?;
    "List.pop" (_, items, index) => list(items).and_then(|mut items| position(index, items.len()).map(|index| items.remove(index)))?;
    "List.insert" (_, items, index, item) => {
        let (mut items, index) = (list(items)?, index.int()?);
        let length = items.len() as i64;
        items.insert(if index < 0 { index + length } else { index }.clamp(0, length) as usize, item.clone())
    };
    "List.reverse" (_, items) => list(items)?.reverse();

    "Dict.get" (_, dict, key, default) => map(dict)?.entries.borrow().get(key).unwrap_or(default).clone();
    "Dict.items" (_, dict) => Val::tuple(pairs(dict)?.into_iter().map(|(key, value)| Val::tuple([key, value])));
    "Dict.keys" (_, dict) => Val::mapping(builtin::SET, dict.items()?.into_iter().map(|key| (key, Val::None)));
    "Dict.values" (_, dict) => Val::tuple(map(dict)?.entries.borrow().values().cloned());
    "Dict.setdefault" (_, dict, key, default) => map(dict)?.entries.borrow_mut().entry(key.clone()).or_insert(default.clone()).clone();
    "Dict.pop" (_, dict, key, default) => {
        let found = map(dict)?.entries.borrow_mut().shift_remove(key);
        found.or(default.seq()?.first().cloned()).map_or_else(|| usage("no such key"), Ok)?
    };
    "Dict.update" (_, dict, more) => pairs(more).and_then(|more| map(dict).map(|dict| dict.entries.borrow_mut().extend(more)))?;
    "Set.add" (_, set, item) => drop(map(set)?.entries.borrow_mut().insert(item.clone(), Val::None));
    "Set.discard" (_, set, item) => drop(map(set)?.entries.borrow_mut().swap_remove(item));
    "Set.update" (_, set, more) => {
        let more = more.items()?;
        map(set)?.entries.borrow_mut().extend(more.into_iter().map(|item| (item, Val::None)))
    };

    "Str.join" (_, separator, parts) => parts.items()?.iter().map(Val::text).collect::<Res<Vec<_>>>()?.join(separator.text()?);
    "Str.startswith" (_, text, starts) => text.text().and_then(|text| any_text(starts, |start| text.starts_with(start)))?;
    "Str.endswith" (_, text, ends) => text.text().and_then(|text| any_text(ends, |end| text.ends_with(end)))?;
    "Str.split" (_, text, separator) => match separator.optional(Val::text)? {
        Some(separator) => Val::list(text.text()?.split(separator)),
        None => Val::list(text.text()?.split_whitespace()),
    };
    "Str.replace" (_, text, old, new) => text.text()?.replace(old.text()?, new.text()?);
}
