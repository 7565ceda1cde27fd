//! The primitives. Each has the qualified name of its declaration in the Python package, which gives its signature.

/// `"name" (machine, arguments...) => result;` for each primitive.
macro_rules! primitives {
    ($table:ident, sees: $sees:ident; $($name:literal ($m:pat $(, $argument:pat)*) => $body:expr;)*) => {
        pub(crate) const $table: &[$crate::vm::prims::Primitive] = &[$($crate::vm::prims::Primitive {
            name: $name,
            sees: $crate::vm::Seen::$sees,
            shortcut: $crate::vm::prims::shortcut($name),
            run: {
                #[inline(always)]
                fn run($m: &mut $crate::vm::Machine, arguments: &[$crate::vm::Val]) -> $crate::fault::Res<$crate::vm::Val> {
                    let [$($argument),*] = arguments else { return $crate::fault::usage("wrong number of arguments") };
                    Ok($crate::vm::Val::from($body))
                }
                run
            },
        },)*];
    };
}

mod attributes;
mod builtins;
mod editing;
mod guards;
mod inspection;
mod lanes;
mod text;

pub use attributes::{content, dense_array, kind_of, parameter, parameters_for};
pub use builtins::display;
pub use lanes::{lane, lane_number};

use super::slot::taken;
use super::{Body, Function, Machine, Seen, Signature, Val};
use crate::fault::Res;

pub struct Primitive {
    pub name: &'static str,
    sees: Seen,
    /// Its position in `INLINED`, or one past that.
    shortcut: u8,
    run: fn(&mut Machine, &[Val]) -> Res<Val>,
}

const TABLES: [&[Primitive]; 9] = [
    attributes::ALL,
    builtins::ALL,
    editing::ALL,
    inspection::LOCAL,
    inspection::LITERAL,
    inspection::INTERFACE,
    inspection::CONTEXTUAL,
    lanes::ALL,
    text::ALL,
];

/// The properties that rules ask for most, which cost less than a call would.
const INLINED: [&str; 12] = [
    "Value.type",
    "Value.op",
    "Value.has_one_use",
    "Value.literal",
    "Op.type",
    "Op.result",
    "Op.block",
    "Type.width",
    "Type.rank",
    "Type.element",
    "Type.is_shaped",
    "Type.is_tensor",
];

const fn shortcut(name: &str) -> u8 {
    let mut index = 0;
    while index < INLINED.len() && !INLINED[index].eq_ignore_ascii_case(name) {
        index += 1;
    }
    index as u8
}

const fn inlined(shortcut: u8) -> &'static Primitive {
    let (mut table, mut index) = (0, 0);
    while TABLES[table][index].shortcut != shortcut {
        (table, index) = if index + 1 < TABLES[table].len() { (table, index + 1) } else { (table + 1, 0) };
    }
    &TABLES[table][index]
}

impl Primitive {
    #[inline(always)]
    pub fn call(&self, machine: &mut Machine, arguments: &[Val]) -> Res<Val> {
        machine.see(self.sees);
        (self.run)(machine, arguments)
    }

    /// `call` on one argument, with the bodies of the `INLINED` ones in place.
    #[inline(always)]
    pub(super) fn call_inlined(&self, machine: &mut Machine, argument: &Val) -> Res<Val> {
        let arguments = std::slice::from_ref(argument);
        macro_rules! dispatch {
            ($($shortcut:literal)*) => {
                match self.shortcut {
                    $($shortcut => const { inlined($shortcut) }.call(machine, arguments),)*
                    _ => taken(self.call(machine, arguments)),
                }
            };
        }
        dispatch!(0 1 2 3 4 5 6 7 8 9 10 11)
    }

    pub fn named(name: &str) -> Option<&'static Primitive> {
        TABLES.into_iter().flatten().find(|primitive| primitive.name == name)
    }
}

impl Function {
    pub fn primitive(name: &str, signature: Signature) -> Option<&'static Function> {
        Some(Function::define(name.into(), String::new(), signature, Body::Primitive(Primitive::named(name)?)))
    }
}
