//! The primitives. Each has the qualified name of its declaration in the Python package, which gives its signature.

/// `"name" (machine, arguments...) => result;` for each primitive. `access` is what they may touch. Without it they are
/// taken to touch everything, so that no work that uses them is ever skipped.
#[macro_export]
macro_rules! primitives {
    ($table:ident; $($rest:tt)*) => { $crate::primitives! { $table, access: UNKNOWN; $($rest)* } };
    ($table:ident, access: $access:ident; $($name:literal ($m:pat $(, $argument:pat)*) => $body:expr;)*) => {
        pub const $table: &[$crate::prims::Primitive] = &[$($crate::prims::Primitive::new($name, $crate::Access::$access, {
            #[inline(always)]
            fn run(_: &$crate::prims::Primitive, $m: &mut $crate::Machine, arguments: &[$crate::Val]) -> rewright_ir::Res<$crate::Val> {
                let [$($argument),*] = arguments else { return rewright_ir::usage("wrong number of arguments") };
                Ok($crate::Val::from($body))
            }
            run
        }),)*];
    };
}

/// The same for the methods of a guest's handle, which get the `$room` in place of the machine and the handle. The
/// guest declares what they touch itself. `BODIES` has them by their position.
#[macro_export]
macro_rules! guest_primitives {
    ($table:ident, $room:ident; $($name:literal ($m:pat $(, $argument:pat)*) => $body:expr;)*) => {
        pub static $table: [$crate::prims::Primitive; BODIES.len()] = $crate::prims::Primitive::of_guest([$($name),*]);

        const BODIES: &[fn(&mut $room, &[$crate::Val]) -> rewright_ir::Res<$crate::Val>] = &[$(|$m, arguments| {
            let [$($argument),*] = arguments else { return rewright_ir::usage("wrong number of arguments") };
            Ok($crate::Val::from($body))
        },)*];
    };
}

mod attributes;
mod builtins;
mod editing;
mod guards;
mod inspection;
mod lanes;
mod numbers;

pub use attributes::{content, dense_array, kind_of, parameter, parameters_for};
pub use lanes::{lane, lane_number};

use super::slot::taken;
use super::{Access, Body, Function, Machine, Signature, Val};
use rewright_ir::Res;

#[derive(Clone, Copy)]
pub struct Primitive {
    pub name: &'static str,
    pub(crate) access: Access,
    /// Its position in `INLINED`, or one past that.
    shortcut: u8,
    /// Its position in a guest's table.
    position: u8,
    run: Run,
}

type Run = fn(&Primitive, &mut Machine, &[Val]) -> Res<Val>;

pub(crate) const TABLES: &[&[Primitive]] = &[
    attributes::ALL,
    builtins::ALL,
    builtins::EFFECTS,
    editing::BUILDS,
    editing::ALL,
    inspection::PURE,
    inspection::OWN,
    inspection::INSIDE,
    inspection::READS,
    inspection::OTHERS,
    lanes::ALL,
    numbers::ALL,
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
    pub const fn new(name: &'static str, access: Access, run: Run) -> Primitive {
        Primitive { name, access, shortcut: shortcut(name), position: 0, run }
    }

    pub const fn of_guest<const N: usize>(names: [&'static str; N]) -> [Primitive; N] {
        fn forward(primitive: &Primitive, machine: &mut Machine, arguments: &[Val]) -> Res<Val> {
            let (handle, rest) = arguments.split_first().unwrap_or((&Val::None, &[]));
            machine.call_guest(handle, primitive.position.into(), rest)
        }
        let (mut table, mut position) = ([Primitive::new("", Access::PURE, forward); N], 0);
        while position < N {
            (table[position].name, table[position].position) = (names[position], position as u8);
            position += 1;
        }
        table
    }

    #[inline(always)]
    pub fn call(&'static self, machine: &mut Machine, arguments: &[Val]) -> Res<Val> {
        machine.accessed = machine.accessed | self.access;
        if machine.trail.is_some() && self.access != Access::PURE {
            return machine.call_and_note(self, arguments);
        }
        self.run(machine, arguments)
    }

    #[inline(always)]
    pub(crate) fn run(&self, machine: &mut Machine, arguments: &[Val]) -> Res<Val> {
        (self.run)(self, machine, arguments)
    }

    /// `call` on one argument, with the bodies of the `INLINED` ones in place.
    #[inline(always)]
    pub(crate) fn call_inlined(&'static self, machine: &mut Machine, argument: &Val) -> Res<Val> {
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
}

impl Function {
    pub fn primitive(name: &str, signature: Signature) -> Option<&'static Function> {
        Some(Function::define(
            name.into(),
            String::new(),
            signature,
            Body::Primitive(crate::context().primitive(name)?),
        ))
    }
}
