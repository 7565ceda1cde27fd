//! The way back to the language that holds the definitions. The core asks each thing once.

use super::{Function, Machine, Val};
use crate::fault::Res;
use std::sync::OnceLock;

pub trait Host: Sync {
    /// Calls one of the host's functions that describe a class or compile a function.
    fn ask(&self, question: &str, arguments: &[Val]) -> Res<Val>;

    /// Runs a function in the host instead of in the VM.
    fn call(&self, machine: &mut Machine, function: &'static Function, arguments: &[Val]) -> Res<Val>;

    /// Lets the host stop long work, by returning an error.
    fn poll(&self) -> Res<()>;
}

static HOST: OnceLock<&'static dyn Host> = OnceLock::new();

pub fn install(host: &'static dyn Host) {
    let _ = HOST.set(host);
}

pub fn host() -> &'static dyn Host {
    *HOST.get().expect("a host is installed before any module exists")
}
