//! The one list of flags, for both commands, their help and the manual.

/// What follows a flag. The text is how the help calls its value.
#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    /// Nothing, or `=true` or `=false`.
    Switch,
    /// As a switch, or one of these words.
    SwitchOr(&'static [&'static str]),
    OneOf(&'static [&'static str]),
    Count,
    /// A count, or -1 for no limit.
    Limit,
    Text(&'static str),
    /// One more item of a list.
    Each(&'static str),
    /// More items of a list, with commas between.
    Names(&'static str),
    /// Nothing, or `=MARKER`.
    Marker,
    Passes,
}
use Takes::*;

pub struct Flag {
    pub name: &'static str,
    pub takes: Takes,
    pub help: &'static str,
    /// Its name in `rewright optimize`, if it is declared there from this list.
    pub shared_as: Option<&'static str>,
    pub needs_python: bool,
}

const fn flag(name: &'static str, takes: Takes, help: &'static str) -> Flag {
    Flag { name, takes, help, shared_as: None, needs_python: false }
}

impl Flag {
    const fn shared_as(self, name: &'static str) -> Flag {
        Flag { shared_as: Some(name), ..self }
    }

    const fn in_python(self) -> Flag {
        Flag { needs_python: true, ..self }
    }

    /// How the help calls the value, if there must be one.
    pub fn value_name(&self) -> Option<&'static str> {
        match self.takes {
            Switch | SwitchOr(_) | Marker => None,
            OneOf(_) => Some("NAME"),
            Count | Limit => Some("N"),
            Passes => Some("PIPELINE"),
            Text(name) | Each(name) | Names(name) => Some(name),
        }
    }
}

#[rustfmt::skip]
pub const FLAGS: &[Flag] = &[
    flag("o", Text("FILE"), "Write to this file instead of standard output."),
    flag("emit-bytecode", Switch, "Write bytecode, as is done for an output named *.mlirbc.").shared_as("emit-bytecode"),
    flag("pass-pipeline", Passes, "Run passes, as in 'builtin.module(canonicalize,cse)'."),
    flag("load", Each("FILE.py"), "Load dialects, rules, passes and analyses first. Can be repeated.").in_python(),
    flag("allow-unregistered-dialect", Switch, "Keep unknown ops that are in generic form.").shared_as("allow-unregistered-dialect"),
    flag("split-input-file", Marker, "Treat each part between `// -----` as a file.").shared_as("split-input-file"),
    flag("output-split-marker", Text("TEXT"), "Write this between the parts."),
    flag("no-implicit-module", Switch, "The input is one op, which is printed without a module around it."),
    flag("verify-diagnostics", SwitchOr(&["all", "only-expected"]), "Compare diagnostics with `// expected-error {{...}}` comments. =only-expected allows others."),
    flag("verify-roundtrip", Switch, "Check that the input, once printed, reads back the same."),
    flag("verify-each", Switch, "Verify after each pass, and not only after the last.").shared_as("verify-each").in_python(),
    flag("check", Switch, "Run each function before and after each pass, and compare.").shared_as("check").in_python(),
    flag("allow-unchecked", Switch, "With --check, only warn if a changed function cannot be compared.").shared_as("allow-unchecked"),
    flag("max-steps", Count, "The ops that one run of a function may execute.").shared_as("max-steps"),
    flag("max-memory", Count, "The MiB of arrays that one run of a function may hold.").shared_as("max-memory"),
    flag("why-not", Names("RULE"), "For each op that the rule was tried on, show the guard that failed.").shared_as("why-not").in_python(),
    flag("trace", Switch, "Show each rewrite as a diff.").shared_as("trace").in_python(),
    flag("stats", Switch, "Show what each pass changed, and how often and how long each rule ran.").shared_as("stats").in_python(),
    flag("verify-each-rewrite", Switch, "Name the rule that makes the IR invalid.").shared_as("verify-each-rewrite").in_python(),
    flag("eager", Switch, "Run rules as plain Python, for a debugger.").shared_as("eager").in_python(),
    flag("mlir-print-op-generic", Switch, "Print ops in generic form.").shared_as("generic"),
    flag("mlir-print-debuginfo", Switch, "Print locations.").shared_as("locations"),
    flag("mlir-print-local-scope", Switch, "Print no aliases."),
    flag("mlir-elide-elementsattrs-if-larger", Count, "Leave out constants of more than N elements.").shared_as("elide"),
    flag("mlir-elide-resource-strings-if-larger", Count, "Leave out resources of more than N characters."),
    flag("mlir-print-elementsattrs-with-hex-if-larger", Limit, "Print constants of more than N elements in hexadecimal; -1 for none."),
    flag("spelling", OneOf(&["input", "mlir-22", "later"]), "Spell ops as the `input` does, as `mlir-22`, or as `later` releases.").shared_as("spelling"),
    flag("keep-value-names", Switch, "Keep the names that values have in the input.").shared_as("keep-value-names"),
    flag("mlir-use-nameloc-as-prefix", Switch, "Name values after their locations."),
    flag("dump-pass-pipeline", Switch, "Show the pipeline before it runs.").in_python(),
    flag("mlir-print-ir-before-all", Switch, "Show the IR before each pass.").in_python(),
    flag("mlir-print-ir-after-all", Switch, "Show the IR after each pass.").in_python(),
    flag("mlir-print-ir-before", Names("PASS"), "Show the IR before these passes.").in_python(),
    flag("mlir-print-ir-after", Names("PASS"), "Show the IR after these passes.").in_python(),
    flag("mlir-print-ir-after-change", Switch, "Show the IR only after a pass that changed it.").shared_as("print-changes").in_python(),
    flag("mlir-print-ir-after-failure", Switch, "Show the IR after a pass that failed.").in_python(),
    flag("mlir-print-ir-module-scope", Switch, "Show the whole module, even for a nested pass."),
    flag("mlir-timing", Switch, "Show the time of reading, each pass, and writing.").shared_as("timing"),
    flag("mlir-disable-threading", Switch, "Use one thread."),
    flag("threads", Count, "Use at most N threads.").shared_as("threads"),
    flag("list-passes", Switch, "Show the passes and their options.").in_python(),
    flag("show-dialects", Switch, "Show the names of the dialects.").in_python(),
    flag("version", Switch, "Show the version."),
    flag("help", Switch, "Show this help.").in_python(),
];

pub const SYNONYMS: [(&str, &str); 3] = [("h", "help"), ("p", "pass-pipeline"), ("mlir-pass-statistics", "stats")];
/// These choose among displays of which there is only one here.
pub const IGNORED: [&str; 3] = ["mlir-print-op-on-diagnostic", "mlir-timing-display", "mlir-pass-statistics-display"];
pub const SPLIT_MARKER: &str = "// -----";
