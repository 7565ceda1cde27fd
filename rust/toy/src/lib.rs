//! A host with one small dialect. It shows the data that the core takes from Python, and lets tests do without.

use rewright_attrs::{Attr, Source};
use rewright_ir::{Fault, Ir, OpId, Res, usage};
use rewright_vm::{Body, Class, Code, Context, Function, Host, Machine, Question, Signature, Val, builtin};

use std::sync::LazyLock;

/// A tuple of values of any kinds.
#[macro_export]
macro_rules! data {
    ($($item:expr),* $(,)?) => {{
        let items: Vec<rewright_vm::Val> = vec![$($item.into()),*];
        rewright_vm::Val::tuple(items)
    }};
}

/// Each op's name, traits and fields. A field that starts with `*` is variadic.
const OPS: [(&str, &[&str], &[&str]); 8] = [
    ("builtin.module", &["Isolated", "NoTerminator", "SymbolTable", "Graph"], &["region"]),
    ("toy.func", &["Isolated", "UnknownEffects"], &["region"]),
    ("toy.input", &["UnknownEffects"], &["result"]),
    ("toy.neg", &[], &["operand", "result"]),
    ("toy.add", &["Commutative"], &["operand", "operand", "result"]),
    ("toy.print", &["Writes"], &["*operand"]),
    ("toy.jump", &["Terminator", "UnknownEffects"], &["*successor"]),
    ("toy.return", &["Terminator", "UnknownEffects"], &["*operand"]),
];

static CLASSES: LazyLock<Vec<&'static Class>> = LazyLock::new(|| {
    Context::install(&Toy, &[]);
    OPS.iter().map(|(name, ..)| sure(Class::define(name, vec![builtin::OP], None))).collect()
});

struct Toy;

impl Host for Toy {
    fn answer(&self, question: Question) -> Res<Val> {
        Ok(match question {
            Question::OpNamed(name) => CLASSES.iter().copied().find(|class| class.name == name).into(),
            Question::Op(class) => describe_op(&class.name),
            Question::Member(_, name) if name.starts_with("operand") => data!["field", ()],
            Question::Member(..) => data!["missing", ()],
            Question::Analysis(_) => describe_depth(),
            Question::UnknownOp(name, _) => format!("unknown op '{name}'").into(),
            Question::Encodings(_) => data![0_u32, data![]],
            Question::CanonicalRules(_) | Question::PassNames => data![],
            Question::Code(_) | Question::Dialect(_) | Question::Pass(_) => Val::None,
        })
    }

    fn call(&self, _: &mut Machine, _: &'static Function, _: &[Val]) -> Res<Val> {
        usage("the toy has only staged functions")
    }

    fn poll(&self) -> Res<()> {
        Ok(())
    }
}

fn describe_op(name: &str) -> Val {
    let (_, traits, fields) = OPS.iter().find(|op| op.0 == name).expect("an op of the toy");
    let fields = fields.iter().enumerate().map(|(position, field)| {
        let (role, arity) = field.strip_prefix('*').map_or((*field, 0_u32), |role| (role, 2));
        let details = if role == "region" { data![0_u32, 100_u32, "", false] } else { data![] };
        data![format!("{role}{position}"), role, arity, (), details]
    });
    let (traits, hooks) = (Val::tuple(traits.iter().copied()), data![Val::mapping(builtin::DICT, []), data![]]);
    let formats = data![data![], data![]];
    data![name, traits, Val::tuple(fields), data![], data![], formats, hooks, data![], "", false, data![]]
}

/// The one analysis: the longest chain of `toy.neg` ops that leads to a value.
fn describe_depth() -> Val {
    let unknown = function(2, 2, [data!["return", -1_i64]], data![0_i64]);
    let join = function(3, 3, [data!["binary", 0_u32, "max", 1_u32, 2_u32], data!["return", 0_u32]], data![]);
    let deeper = function(2, 2, [data!["binary", 0_u32, "add", 1_u32, -1_i64], data!["return", 0_u32]], data![1_i64]);
    let larger = function(3, 3, [data!["binary", 0_u32, "max", 1_u32, 2_u32], data!["return", 0_u32]], data![]);
    let transfers = data![data![class("toy.neg"), deeper], data![class("toy.add"), larger]];
    data!["depth", true, true, true, (), data![unknown, join, (), (), (), (), ()], transfers]
}

pub fn class(name: &str) -> &'static Class {
    CLASSES.iter().find(|class| class.name == name).expect("an op of the toy")
}

/// A staged function. In its instructions, registers count from 0 and constants from -1.
pub fn function<const N: usize>(
    parameters: usize,
    registers: u32,
    code: [Val; N],
    constants: Val,
) -> &'static Function {
    LazyLock::force(&CLASSES);
    let body = Body::Staged(Default::default());
    if let Body::Staged(compiled) = &body {
        compiled.set(sure(Code::load(&data![Val::tuple(code), Val::tuple(0..N), constants, registers])));
    }
    let names = (0..parameters).map(|position| (Attr::string(&format!("p{position}")), None));
    let signature = Signature { parameters: names.collect(), positional: parameters, ..Signature::default() };
    Function::define("toy".into(), "toy.py".into(), signature, body)
}

fn message(fault: Fault, source: &Source) -> String {
    let text = fault.0.map_or("no match".into(), |error| error.diagnostic(source).to_string());
    text.lines().next().unwrap_or_default().into()
}

pub fn sure<T>(result: Res<T>) -> T {
    result.unwrap_or_else(|fault| panic!("{}", message(fault, &Source::new("", "", 1))))
}

/// Reads a function with this body, whose first line is line 2, and hands it to `work`. An error is its first line.
pub fn with_function<T>(body: &str, work: impl FnOnce(&mut Machine, OpId) -> Res<T>) -> Result<T, String> {
    LazyLock::force(&CLASSES);
    let ir = Ir::new(Source::new("toy.mlir", format!("\"toy.func\"() ({{\n{body}\n}}) : () -> ()"), 1));
    let result = Machine::lend(&ir, |machine| {
        let top = rewright_read::read(machine, Default::default())?;
        work(machine, ops(machine, top, "toy.func")[0])
    });
    result.map_err(|fault| message(fault, &ir.source))
}

pub fn ops(machine: &Machine, root: OpId, name: &str) -> Vec<OpId> {
    machine.ir.walk(root).filter(|&op| machine.ir.name(op) == name).collect()
}

/// The lines of a function's body, as they are printed.
pub fn body_text(machine: &mut Machine, function: OpId) -> Res<String> {
    let bytes = rewright_write::text(machine, function, Default::default())?;
    let text = String::from_utf8_lossy(&bytes);
    let lines: Vec<&str> = text.trim().lines().map(str::trim).collect();
    Ok(lines[1..lines.len() - 1].join("\n"))
}

/// Expands lines such as `%1 = add %0 %0` and `jump ^a ^b` to the generic form, with every type `i8`.
pub fn generic(short: &str) -> String {
    let expand = |line: &str| {
        if line.starts_with('^') {
            return line.to_owned();
        }
        let (result, rest) = line.find("= ").map_or(("", line), |at| line.split_at(at + 2));
        let words: Vec<&str> = rest.split_whitespace().collect();
        let (blocks, values): (Vec<&str>, Vec<&str>) = words[1..].iter().partition(|word| word.starts_with('^'));
        let successors = if blocks.is_empty() { String::new() } else { format!("[{}]", blocks.join(", ")) };
        let (inputs, output) = (vec!["i8"; values.len()].join(", "), if result.is_empty() { "()" } else { "i8" });
        format!("{result}\"toy.{}\"({}){successors} : ({inputs}) -> {output}", words[0], values.join(", "))
    };
    short.split(';').map(|line| expand(line.trim())).collect::<Vec<_>>().join("\n")
}
