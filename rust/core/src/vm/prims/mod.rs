//! The primitives. Each has the qualified name of its declaration in the Python package, which gives its signature.

/// `"name" (machine, arguments...) => result;` for each primitive.
macro_rules! primitives {
    ($table:ident, contextual: $contextual:literal; $($name:literal ($m:pat $(, $argument:pat)*) => $body:expr;)*) => {
        pub(crate) const $table: &[$crate::vm::prims::Primitive] = &[$($crate::vm::prims::Primitive {
            name: $name,
            contextual: $contextual,
            run: |$m, arguments| {
                let [$($argument),*] = arguments else { return $crate::fault::usage("wrong number of arguments") };
                Ok($crate::vm::Val::from($body))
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

use super::{Body, Function, Machine, Signature, Val};
use crate::fault::Res;

pub struct Primitive {
    pub name: &'static str,
    /// Whether it can see past one op's own types and attributes.
    pub contextual: bool,
    pub run: fn(&mut Machine, &[Val]) -> Res<Val>,
}

impl Primitive {
    #[inline(always)]
    pub fn call(&self, machine: &mut Machine, arguments: &[Val]) -> Res<Val> {
        machine.saw_context |= self.contextual;
        (self.run)(machine, arguments)
    }

    pub fn named(name: &str) -> Option<&'static Primitive> {
        let tables = [
            attributes::ALL,
            builtins::ALL,
            editing::ALL,
            inspection::LOCAL,
            inspection::INTERFACE,
            inspection::CONTEXTUAL,
            lanes::ALL,
            text::ALL,
        ];
        tables.into_iter().flatten().find(|primitive| primitive.name == name)
    }
}

impl Function {
    pub fn primitive(name: &str, signature: Signature) -> Option<&'static Function> {
        Some(Function::define(name.into(), String::new(), signature, Body::Primitive(Primitive::named(name)?)))
    }
}
