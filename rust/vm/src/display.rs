//! Python's `str` and `repr`.

use super::{Machine, MemberName, Val, builtin};
use rewright_ir::{Res, usage};
use std::sync::LazyLock;

static STR: LazyLock<MemberName> = LazyLock::new(|| MemberName::new("__str__"));
static REPR: LazyLock<MemberName> = LazyLock::new(|| MemberName::new("__repr__"));

fn float(value: f64) -> String {
    let text = format!("{value:?}").to_lowercase();
    match text.split_once('e').map(|(digits, power)| (digits, power.parse::<i32>())) {
        Some((digits, Ok(power))) => format!("{digits}e{power:+03}"),
        _ => text,
    }
}

fn quoted(text: &str) -> Res<String> {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    let mut result = String::from(quote);
    for c in text.chars() {
        match c {
            '\\' | '\n' | '\r' | '\t' => result.extend(c.escape_default()),
            _ if c == quote => result.extend(['\\', c]),
            _ if c.is_control() => result += &format!("\\x{:02x}", c as u32),
            _ if c.is_ascii() || c.is_alphanumeric() => result.push(c),
            _ => return usage(format!("staged code does not know how Python quotes U+{:04X}", c as u32)),
        }
    }
    result.push(quote);
    Ok(result)
}

impl Machine<'_> {
    /// Python's `str`.
    pub fn display(&mut self, value: &Val) -> Res<String> {
        match value {
            Val::Str(text) => Ok(text.as_str().map_or_else(|| text.to_string(), String::from)),
            Val::Attr(attr) => Ok(attr.to_string()),
            _ if value.class_without_ir().is_none_or(|class| !builtin::has(class)) => self
                .try_method(*STR, std::slice::from_ref(value))?
                .map_or_else(|| self.represent(value), |text| Ok(text.text()?.into())),
            _ => self.represent(value),
        }
    }

    /// Python's `repr`.
    pub fn represent(&mut self, value: &Val) -> Res<String> {
        self.represent_inside(value, &mut Vec::new())
    }

    /// `around` has the containers that are being written, since one may hold itself.
    fn represent_inside(&mut self, value: &Val, around: &mut Vec<*const ()>) -> Res<String> {
        let (address, [open, close]): (*const (), _) = match value {
            Val::None => return Ok("None".into()),
            Val::Bool(value) => return Ok(if *value { "True" } else { "False" }.into()),
            Val::Int(value) => return Ok(value.to_string()),
            Val::Big(value) => return Ok(value.to_string()),
            Val::Float(value) => return Ok(float(*value)),
            Val::Str(_) => return quoted(value.text()?),
            Val::Name(spelling, _) => {
                self.touch_unknown();
                return Ok(format!("%{}", spelling.as_str().unwrap_or_default()));
            }
            Val::Seq(seq) if seq.class == builtin::LIST => (std::ptr::from_ref(&**seq).cast(), ["[", "]"]),
            Val::Seq(seq) if seq.class == builtin::TUPLE => {
                (std::ptr::from_ref(&**seq).cast(), ["(", if seq.items.borrow().len() == 1 { ",)" } else { ")" }])
            }
            Val::Map(map) if map.is_set() && !value.truth()? => return Ok(format!("{}()", value.class_name())),
            Val::Map(map) if map.class != builtin::MAPPING_PROXY => {
                let brackets = if map.class == builtin::FROZENSET { ["frozenset({", "})"] } else { ["{", "}"] };
                (std::ptr::from_ref(&**map).cast(), brackets)
            }
            other => {
                if !matches!(other, Val::Opaque(_))
                    && let Some(text) = self.try_method(*REPR, std::slice::from_ref(other))?
                {
                    return Ok(text.text()?.into());
                }
                return usage(format!("staged code cannot turn this {} into text", other.class_name()));
            }
        };
        if around.contains(&address) {
            return Ok(format!("{open}...{}", close.trim_start_matches(',')));
        }
        around.push(address);
        let values = match value {
            Val::Map(map) if !map.is_set() => map.entries.borrow().iter().map(|(_, value)| value.clone()).collect(),
            _ => Vec::new(),
        };
        let mut texts = Vec::new();
        for (position, item) in self.items(value)?.iter().enumerate() {
            let mut inner = |item: &Val| item.descend(|item| self.represent_inside(item, around))?;
            let text = inner(item)?;
            texts.push(if let Some(value) = values.get(position) {
                format!("{text}: {}", inner(value)?)
            } else {
                text
            });
        }
        around.pop();
        Ok(format!("{open}{}{close}", texts.join(", ")))
    }
}
