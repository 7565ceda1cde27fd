//! Checks that a module's text reads back as the same module.

use crate::{Failure, Module, Outcome, Runner};
use rewright_attrs::Source;
use rewright_ir::{Diagnostic, Severity};
use rewright_read::ReadOptions;
use rewright_write::PrintOptions;

fn text_of(runner: &mut impl Runner, module: &Module, generic: bool) -> Outcome<Vec<u8>> {
    let (top, options) = (module.top, PrintOptions { generic, ..Default::default() });
    runner.in_core(&module.ir, |machine| rewright_write::text(machine, top, options))
}

/// Both forms are read back, and compared in generic form, which hides nothing.
pub fn verify(runner: &mut impl Runner, module: &Module, allow_unregistered: bool) -> Outcome<()> {
    let expected = text_of(runner, module, true)?;
    for (form, text) in [("custom", text_of(runner, module, false)?), ("generic", expected.clone())] {
        let source = Source::new(format!("<{form} form>"), text, 1);
        let notes = match Module::read(runner, source, ReadOptions { allow_unregistered, ..Default::default() }) {
            Ok(twin) => match text_of(runner, &twin, true)? {
                found if found == expected => continue,
                found => first_difference(&expected, &found),
            },
            Err(Failure::Error(error)) => vec![Diagnostic { severity: Severity::Note, ..*error }],
            Err(other) => return Err(other),
        };
        let error =
            Diagnostic::error(format!("the {form} form of '{}' does not read back the same", module.ir.source.name));
        return Err(Diagnostic { notes, ..error }.into());
    }
    Ok(())
}

fn first_difference(expected: &[u8], found: &[u8]) -> Vec<Diagnostic> {
    let offset = expected.iter().zip(found).take_while(|(a, b)| a == b).count() as u32;
    let note = |name, text, message| Diagnostic::at(&Source::new(name, text, 1), Some(offset), Severity::Note, message);
    vec![note("<before>", expected, "this was printed"), note("<after>", found, "this was read")]
}
