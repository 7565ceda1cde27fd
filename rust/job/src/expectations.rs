//! Compares diagnostics with the `expected-error {{...}}` comments of a test file.

use foldhash::HashMap;
use regex_lite::Regex;
use rewright_attrs::Source;
use rewright_ir::{Diagnostic, Place, Severity, printable};
use std::sync::LazyLock;

static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r"expected-(error|warning|remark|note)(-re)? *(?:@ *([+-]\d{1,9}|above|below|unknown))? *\{\{(.*)\}\}\s*$";
    Regex::new(pattern).expect("a valid pattern")
});

struct Expectation {
    severity: Severity,
    text: String,
    pattern: Option<Regex>,
    line: Option<i64>,
    comment: Place,
}

/// Only what stands between `{{` and `}}` is a regular expression.
fn pattern_of(text: &str) -> Result<Regex, regex_lite::Error> {
    let (mut pattern, mut rest) = (String::new(), text);
    while let Some((plain, (inner, after))) =
        rest.split_once("{{").and_then(|(plain, more)| Some((plain, more.split_once("}}")?)))
    {
        pattern += &format!("{}(?:{inner})", regex_lite::escape(plain));
        rest = after;
    }
    Regex::new(&(pattern + &regex_lite::escape(rest)))
}

fn error_at(place: &Place, message: String) -> Diagnostic {
    Diagnostic { place: Some(place.clone()), ..Diagnostic::error(message) }
}

fn expectations(source: &Source) -> Result<Vec<Expectation>, Box<Diagnostic>> {
    let text = String::from_utf8_lossy(&source.text);
    let lines = (i64::from(source.first_line)..).zip(text.trim_start_matches('\u{FEFF}').split('\n'));
    let comments: Vec<_> = lines
        .filter(|(_, line)| line.contains("expected-"))
        .filter_map(|(number, line)| Some((number, COMMENT.captures(line)?)))
        .collect();
    // For each comment, the lines just outside the run of comments that it is in.
    let mut around = HashMap::default();
    for run in comments.chunk_by(|upper, lower| upper.0 + 1 == lower.0) {
        around.extend(run.iter().map(|comment| (comment.0, (run[0].0 - 1, run[0].0 + run.len() as i64))));
    }
    let read = |(number, found): &(i64, regex_lite::Captures)| {
        let line = match found.get(3).map_or("0", |place| place.as_str()) {
            "above" => Some(around[number].0),
            "below" => Some(around[number].1),
            offset => offset.parse::<i64>().ok().map(|offset| number + offset),
        };
        let column = found.get(0).map_or(0, |all| all.start()) as u32 + 1;
        let comment = Place { file: source.name.clone(), line: *number as u32, column, excerpt: None };
        let pattern = found.get(2).map(|_| pattern_of(&found[4])).transpose();
        let pattern =
            pattern.map_err(|error| error_at(&comment, format!("the regular expression is invalid: {error}")))?;
        let severity = Severity::named(&found[1]).unwrap_or(Severity::Error);
        Ok(Expectation { severity, text: found[4].into(), pattern, line, comment })
    };
    comments.iter().map(read).collect()
}

/// An error for each diagnostic that no comment expects, and for each comment that no diagnostic meets. A note need
/// not be expected, nor anything with `allows_others`.
pub fn unmet(source: &Source, diagnostics: &[Diagnostic], allows_others: bool) -> Vec<Diagnostic> {
    let expected = match expectations(source) {
        Ok(expected) => expected,
        Err(problem) => return vec![*problem],
    };
    let mut by_line: HashMap<(Option<i64>, Severity), Vec<usize>> = HashMap::default();
    for (index, expectation) in expected.iter().enumerate() {
        by_line.entry((expectation.line, expectation.severity)).or_default().push(index);
    }
    let (mut is_met, mut problems) = (vec![false; expected.len()], Vec::new());
    for diagnostic in diagnostics.iter().flat_map(|diagnostic| [diagnostic].into_iter().chain(&diagnostic.notes)) {
        let Diagnostic { severity, message, place, .. } = diagnostic;
        let line = place.as_ref().filter(|place| place.file == source.name).map(|place| i64::from(place.line));
        let (shown, mut is_expected) = (printable(message), allows_others || *severity == Severity::Note);
        for &index in by_line.get(&(line, *severity)).into_iter().flatten() {
            let Expectation { text, pattern, .. } = &expected[index];
            if pattern.as_ref().map_or_else(|| shown.contains(text), |pattern| pattern.is_match(&shown)) {
                (is_met[index], is_expected) = (true, true);
            }
        }
        if !is_expected {
            let problem = Diagnostic::error(format!("unexpected {}: {message}", severity.name()));
            problems.push(Diagnostic { place: place.clone(), ..problem });
        }
    }
    for (missed, _) in expected.iter().zip(is_met).filter(|(_, is_met)| !is_met) {
        let message = format!("expected {} \"{}\" was not produced", missed.severity.name(), missed.text);
        problems.push(error_at(&missed.comment, message));
    }
    problems
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_side_must_meet_the_other() {
        let source =
            Source::new("in", "// expected-error-re @below {{a {{[0-9]+}}.}}\nop\n// expected-remark {{b}}", 1);
        let at_op = |message| Diagnostic::at(&source, Some(46), Severity::Error, message);
        let messages =
            |found: &[Diagnostic]| Vec::from_iter(unmet(&source, found, false).into_iter().map(|item| item.message));
        assert_eq!(messages(&[at_op("a 12.")]), ["expected remark \"b\" was not produced"]);
        assert_eq!(messages(&[at_op("a 12!")])[0], "unexpected error: a 12!");
    }
}
