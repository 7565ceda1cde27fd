//! All that is loaded in this process, and the way to whoever holds the definitions.

use crate::prims::{self, Primitive};
use crate::schema::OpDef;
use crate::{Class, Function, Machine, MemberName, Val};
use foldhash::HashMap;
use parking_lot::Mutex;
use rewright_attrs::Attr;
use rewright_ir::{Res, usage};
use std::io::{Write, stderr, stdout};
use std::sync::OnceLock;
use std::sync::atomic::AtomicU32;

/// What the core wants to know of the definitions. Each answer is plain data, which one room knows how to read.
#[derive(Clone, Copy)]
pub enum Question<'q> {
    /// A staged function's program.
    Code(&'static Function),
    /// What a name stands for on an instance of a class.
    Member(&'static Class, &'q str),
    /// The class of the op with this name, or None.
    OpNamed(&'q str),
    /// An op's fields, traits, syntax and hooks.
    Op(&'static Class),
    /// Nothing; but a dialect's types and attributes are known afterwards.
    Dialect(&'q str),
    /// The newest version of a dialect in bytecode, and how that encodes its types and attributes, if not as text.
    Encodings(&'q str),
    /// The canonical rules and the repairs for a kind of op, in order.
    CanonicalRules(&'static Class),
    /// An analysis's hooks and transfer functions.
    Analysis(&'static Class),
    /// The options of the pass with this name and its staged form, or None.
    Pass(&'q str),
    PassNames,
    /// What to tell the user of an op that has no definition, and that is in generic form or not.
    UnknownOp(&'q str, bool),
}

/// Python, or a pack that was made from it.
pub trait Host: Sync {
    fn answer(&self, question: Question) -> Res<Val>;

    /// Runs a function in the host instead of in the VM.
    fn call(&self, machine: &mut Machine, function: &'static Function, arguments: &[Val]) -> Res<Val>;

    /// Lets the host stop long work, by returning an error.
    fn poll(&self) -> Res<()>;

    /// Writes what staged code prints, to standard output or to standard error.
    fn print(&self, text: &str, is_error: bool) -> Res<()> {
        let bytes = text.as_bytes();
        let written = if is_error { stderr().write_all(bytes) } else { stdout().write_all(bytes) };
        written.or_else(|error| usage(format!("cannot print: {error}")))
    }
}

/// Like the types and attributes that definitions refer to, it lasts as long as the process.
pub struct Context {
    pub host: &'static dyn Host,
    primitives: HashMap<&'static str, &'static Primitive>,
    pub(crate) ops: Mutex<HashMap<String, &'static OpDef>>,
    pub(crate) member_names: Mutex<HashMap<Attr, MemberName>>,
    /// By the id of a rule's function, to blame it for what it erased.
    pub rule_names: Mutex<HashMap<u32, &'static str>>,
    /// Grows when attributes are freed or code is replaced, after which nothing that was remembered holds.
    pub epoch: AtomicU32,
    pub(crate) class_count: AtomicU32,
    pub(crate) function_count: AtomicU32,
}

static CONTEXT: OnceLock<Context> = OnceLock::new();

impl Context {
    /// Starts the core, with the primitives that the rooms above add to the VM's own. Only the first call counts.
    pub fn install(host: &'static dyn Host, more: &[&'static [Primitive]]) {
        CONTEXT.get_or_init(|| {
            let primitives = prims::TABLES.iter().chain(more).copied().flatten();
            let context = Context {
                host,
                primitives: primitives.map(|primitive| (primitive.name, primitive)).collect(),
                ops: Mutex::default(),
                member_names: Mutex::default(),
                rule_names: Mutex::default(),
                epoch: AtomicU32::new(0),
                class_count: AtomicU32::new(0),
                function_count: AtomicU32::new(1),
            };
            Class::define_builtins(&context);
            // A failure is met again, and reported, when an op needs the dialect.
            rewright_attrs::set_dialect_loader(|dialect| drop(ask(Question::Dialect(dialect))));
            rewright_attrs::set_finisher(crate::type_hooks::finish);
            context
        });
    }

    pub fn primitive(&self, name: &str) -> Option<&'static Primitive> {
        self.primitives.get(name).copied()
    }
}

pub fn context() -> &'static Context {
    CONTEXT.get().expect("a host is installed before any module exists")
}

pub fn ask(question: Question) -> Res<Val> {
    context().host.answer(question)
}
