//! How a declared attribute is stored, seen from Python, and spelled in a custom form.

use crate::{Val, prims};
use rewright_attrs::{Attr, Data, DialectDef, DialectSyntax, Parser, Printer};
use rewright_ir::{Res, immortal, usage};

pub enum Codec {
    /// Of one of these kinds, if any are listed.
    Any(Vec<&'static str>),
    Number(Attr),
    Bool,
    Unit,
    Str,
    SymbolName,
    Symbol,
    Type,
    Ints(Attr),
    IntList,
    Array,
    Enum {
        def: &'static DialectDef,
        flags: bool,
        bare: bool,
    },
    IntEnum {
        cases: Vec<Attr>,
        ty: Attr,
        start: i64,
    },
}

/// A Python value as the attribute that it most plainly is.
pub fn attribute_from(value: &Val) -> Res<Attr> {
    let data = match value {
        Val::Attr(attr) | Val::Str(attr) => return Ok(*attr),
        Val::Bool(value) => return Ok(if *value { Attr::TRUE } else { Attr::FALSE }),
        Val::Int(value) => return Ok(Attr::int(Attr::I64, *value)),
        Val::Float(value) => return Ok(Attr::float(Attr::F64, *value)),
        Val::Seq(_) => Data::Array(value.each(|item| item.descend(attribute_from)?)?),
        Val::Map(map) => {
            let entries = map.entries.borrow();
            let entries = entries.iter().map(|(name, value)| Ok((name.string()?, value.descend(attribute_from)??)));
            let dictionary = Attr::dict(entries.collect::<Res<_>>()?);
            return rewright_attrs::check(dictionary.data()).or_else(usage).map(|()| dictionary);
        }
        other => return other.expected("an attribute, a number of at most 64 bits, a string, a sequence or a dict"),
    };
    Attr::checked(data).or_else(usage)
}

/// The value, unless it is an integer that `ty` cannot hold in either its signed or its unsigned reading.
fn fitting(value: &Val, ty: Attr) -> Res<&Val> {
    let &Data::IntType { width, .. } = ty.data() else { return Ok(value) };
    let bits = match value {
        Val::Int(value) if *value < 0 => u64::from(65 - value.leading_ones()),
        Val::Int(value) => u64::from(64 - value.leading_zeros()),
        Val::Big(value) if value.sign() == num_bigint::Sign::Minus => (&**value + 1u8).bits() + 1,
        Val::Big(value) => value.bits(),
        _ => 0,
    };
    if bits <= width.into() { Ok(value) } else { usage(format!("a number of {bits} bits does not fit in {ty}")) }
}

fn parse_list<'a, T>(p: &mut Parser<'a>, mut item: impl FnMut(&mut Parser<'a>) -> Res<T>) -> Res<Vec<T>> {
    let mut items = Vec::new();
    p.expect(b'[')?;
    while !p.eat(b']') {
        if !items.is_empty() {
            p.expect(b',')?;
        }
        items.push(item(p)?);
    }
    Ok(items)
}

impl Codec {
    pub fn load(name: &str, detail: &Val) -> Res<Codec> {
        let kept = |ty: &Val| ty.ty().inspect(|ty| ty.retain());
        Ok(match name {
            "any" => Codec::Any(detail.each(|kind| Ok(immortal(kind.text()?).as_str().unwrap_or_default()))?),
            "int" | "float" => Codec::Number(kept(detail)?),
            "bool" => Codec::Bool,
            "unit" => Codec::Unit,
            "str" => Codec::Str,
            "symbol_name" => Codec::SymbolName,
            "symbol" => Codec::Symbol,
            "type" => Codec::Type,
            "ints" => Codec::Ints(kept(detail)?),
            "int_list" => Codec::IntList,
            "array" => Codec::Array,
            "enum" | "flags" => {
                let [sample, bare] = detail.parts()?;
                let Data::Dialect { def, .. } = sample.attr()?.data() else { return sample.expected("an enum") };
                Codec::Enum { def, flags: name == "flags", bare: bare.truth()? }
            }
            _ => {
                let [cases, ty, start] = detail.parts()?;
                Codec::IntEnum {
                    cases: cases.each(|case| case.text().map(immortal))?,
                    ty: kept(&ty)?,
                    start: start.int()?,
                }
            }
        })
    }

    pub fn describe(&self) -> String {
        match self {
            Codec::Any(kinds) => format!("of the kind {}", kinds.join(" or ")),
            Codec::Number(ty) => format!("a number of type {ty}"),
            Codec::Bool => "true or false".into(),
            Codec::Unit => "a unit attribute".into(),
            Codec::Str | Codec::SymbolName => "a string".into(),
            Codec::Symbol => "a symbol such as @name".into(),
            Codec::Type => "a type".into(),
            Codec::Ints(element) => format!("an array<{element}>"),
            Codec::IntList => "a list of 64-bit integers".into(),
            Codec::Array => "an array".into(),
            Codec::Enum { def, .. } => format!("a case of #{}", def.name),
            Codec::IntEnum { cases, .. } => {
                format!("one of {}", cases.iter().filter_map(|case| case.as_str()).collect::<Vec<_>>().join(", "))
            }
        }
    }

    pub fn accepts(&self, attr: Attr) -> bool {
        match (self, attr.data()) {
            (Codec::Any(kinds), _) => kinds.is_empty() || kinds.contains(&prims::kind_of(attr)),
            (Codec::Number(wanted), Data::Int { ty, .. } | Data::BigInt { ty, .. } | Data::Float { ty, .. }) => {
                ty == wanted
            }
            (Codec::Bool, Data::Int { ty, .. }) => *ty == Attr::I1,
            (Codec::Unit, Data::Unit) | (Codec::Str | Codec::SymbolName, Data::Str { .. }) => true,
            (Codec::Array, Data::Array(_)) => true,
            (Codec::Symbol, Data::Symbol(path)) => path.len() == 1,
            (Codec::Type, _) => attr.is_type(),
            (Codec::Ints(wanted), Data::DenseArray { element, .. }) => element == wanted,
            (Codec::IntList, Data::Array(items)) => items.iter().all(|&item| Codec::Number(Attr::I64).accepts(item)),
            (Codec::Enum { def: wanted, .. }, Data::Dialect { def, .. }) => def.name == wanted.name,
            (Codec::IntEnum { cases, ty: wanted, start }, Data::Int { ty, value }) => {
                ty == wanted && (*start..start + cases.len() as i64).contains(value)
            }
            _ => false,
        }
    }

    /// An attribute of the wrong kind stays an attribute.
    pub fn decode(&self, attr: Attr) -> Val {
        if attr.is_none() || !self.accepts(attr) {
            return if matches!(self, Codec::Unit) { false.into() } else { attr.into() };
        }
        match (self, attr.data()) {
            (Codec::Any(_) | Codec::Type, _) => attr.into(),
            (Codec::Symbol, Data::Symbol(path)) => Val::Str(path[0]),
            (Codec::IntList, Data::Array(items)) => Val::tuple(items.iter().map(|item| item.splat())),
            (Codec::Enum { flags: false, .. }, Data::Dialect { parameters, .. }) => Val::Str(parameters[0]),
            (Codec::IntEnum { cases, start, .. }, Data::Int { value, .. }) => Val::Str(cases[(value - start) as usize]),
            _ => prims::content(attr),
        }
    }

    /// An attribute is taken as it is, and None gives none.
    pub fn encode(&self, value: &Val) -> Res<Attr> {
        let encoded = match (self, value) {
            (_, Val::None) => Some(Attr::NONE),
            (_, Val::Attr(attr)) => Some(*attr),
            (Codec::Number(ty), _) => Attr::from_number(*ty, &fitting(value, *ty)?.number(*ty)?),
            (Codec::Bool | Codec::Unit, _) if !matches!(value, Val::Bool(_) | Val::Int(0 | 1)) => {
                return value.expected("True or False");
            }
            (Codec::Bool, _) => Some(attribute_from(&value.truth()?.into())?),
            (Codec::Unit, _) => Some(if value.truth()? { Attr::UNIT } else { Attr::NONE }),
            (Codec::Symbol, _) => Some(Attr::new(Data::Symbol([value.string()?].into()))),
            (Codec::Ints(element), _) => {
                value.spread(|item| fitting(item, *element).map(drop))?;
                Some(prims::dense_array(value, *element)?)
            }
            (Codec::Enum { def, .. }, Val::Str(_)) => def.enum_attr(&[value.text()?]),
            (Codec::Enum { def, .. }, Val::Seq(_) | Val::Map(_) | Val::Object(_)) => {
                def.enum_attr(&value.items()?.iter().map(Val::text).collect::<Res<Vec<_>>>()?)
            }
            (Codec::IntEnum { cases, ty, start }, Val::Str(case)) => {
                cases.iter().position(|known| known == case).map(|index| Attr::int(*ty, start + index as i64))
            }
            _ => Some(attribute_from(value)?).filter(|&attr| self.accepts(attr)),
        };
        let refuse = || {
            let got = value.text().map_or_else(|_| value.class_name().into(), |text| format!("'{text}'"));
            let cases = match self {
                Codec::Enum { def: DialectDef { syntax: DialectSyntax::Enum { cases, .. }, .. }, .. } => {
                    format!(" ({})", cases.join(", "))
                }
                _ => String::new(),
            };
            usage(format!("expected {}{cases}, but got {got}", self.describe()))
        };
        encoded.map_or_else(refuse, Ok)
    }

    /// Whether the next token could start this attribute.
    pub fn starts(&self, p: &Parser) -> bool {
        let (next, word) = (p.peek(), p.peek_word());
        match self {
            Codec::Number(_) => next.is_ascii_digit() || next == b'-',
            Codec::Bool => word == "true" || word == "false",
            Codec::Str => next == b'"',
            Codec::SymbolName | Codec::Symbol => next == b'@',
            Codec::Type => p.at_type(),
            Codec::Ints(_) | Codec::IntList | Codec::Array => next == b'[',
            Codec::Enum { def, bare: true, .. } => def.enum_attr(&[word]).is_some(),
            Codec::Enum { .. } => next == b'<' || next == b'#',
            Codec::IntEnum { cases, .. } => cases.iter().any(|case| case.as_str() == Some(word)),
            Codec::Unit => false,
            Codec::Any(_) => {
                const WORDS: [&str; 11] = [
                    "affine_map",
                    "affine_set",
                    "array",
                    "dense",
                    "dense_resource",
                    "distinct",
                    "false",
                    "sparse",
                    "strided",
                    "true",
                    "unit",
                ];
                next.is_ascii_digit() || b"-\"@#[".contains(&next) || WORDS.contains(&word) || p.at_type()
            }
        }
    }

    /// With `qualified`, an attribute is spelled as it is in a dictionary.
    #[inline]
    pub fn parse(&self, p: &mut Parser, qualified: bool) -> Res<Attr> {
        let start = p.pos;
        let attr = match self {
            _ if qualified || p.peek() == b'#' => p.attribute()?,
            Codec::Unit => Attr::UNIT,
            Codec::Number(ty) => p.attribute_of(*ty)?,
            Codec::Str if p.peek() == b'"' => Attr::new(Data::Str { bytes: p.string()?.into(), ty: Attr::NONE }),
            Codec::SymbolName => p.symbol_name()?,
            Codec::Type => p.ty()?,
            Codec::Ints(element) => {
                let item = |p: &mut Parser| Ok(Val::from(p.attribute_of(*element)?.splat()));
                let bit = |p: &mut Parser| Ok(Val::from(p.attribute()? != Attr::FALSE));
                let items = if *element == Attr::I1 { parse_list(p, bit) } else { parse_list(p, item) };
                prims::dense_array(&Val::tuple(items?), *element)?
            }
            Codec::Enum { def, bare: false, .. } => p.dialect_body(def)?,
            Codec::Enum { .. } | Codec::IntEnum { .. } => self.parse_case(p)?,
            _ => p.attribute()?,
        };
        if attr.is_none() || !self.accepts(attr) {
            p.error_at(start, format!("expected {}", self.describe()))?
        }
        Ok(attr)
    }

    /// A bare or quoted case of an enum, or none if there is no such case.
    pub fn parse_case(&self, p: &mut Parser) -> Res<Attr> {
        let quoted;
        let word = if p.peek() == b'"' {
            quoted = p.string()?;
            std::str::from_utf8(&quoted).unwrap_or_default()
        } else {
            p.word().unwrap_or_default()
        };
        let attr = match self {
            Codec::Enum { def, .. } => def.enum_attr(&[word]),
            Codec::IntEnum { cases, ty, start } => {
                let index = cases.iter().position(|case| case.as_str() == Some(word));
                index.map(|index| Attr::int(*ty, start + index as i64))
            }
            _ => None,
        };
        Ok(attr.unwrap_or_default())
    }

    pub fn print(&self, printer: &mut Printer, attr: Attr, qualified: bool) {
        match (self, attr.data()) {
            _ if attr.is_none() => {}
            (Codec::Any(_), _) => printer.attribute(attr),
            _ if qualified || !self.accepts(attr) => printer.attribute(attr),
            (Codec::Unit, _) => {}
            (Codec::Number(_), _) => printer.attribute_without_type(attr),
            (Codec::SymbolName, Data::Str { bytes, .. }) => printer.symbol_name(bytes),
            (Codec::Ints(element), Data::DenseArray { values, .. }) => {
                printer.out.push(b'[');
                for (index, &value) in values.iter().enumerate() {
                    printer.out.extend_from_slice(if index > 0 { b", " } else { b"" });
                    match *element {
                        Attr::I1 => printer.attribute(Attr::int(Attr::I1, value)),
                        _ => printer.integer(value),
                    }
                }
                printer.out.push(b']');
            }
            (Codec::Enum { bare: false, .. }, _) => printer.dialect_body(attr),
            (Codec::Enum { .. } | Codec::IntEnum { .. }, _) => self.print_case(printer, attr),
            _ => printer.attribute(attr),
        }
    }

    pub fn print_case(&self, printer: &mut Printer, attr: Attr) {
        match self.decode(attr).text() {
            Ok(case) => printer.out.extend_from_slice(case.as_bytes()),
            Err(_) => printer.attribute(attr),
        }
    }
}
