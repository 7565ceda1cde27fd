//! Offers the nearest known names for one that is not known.

/// The end of an error message about `name`. Names that are less alike than `cutoff`, from 0 to 1, are left out.
pub fn suggestion<'k>(name: &str, known: impl IntoIterator<Item = &'k str>, cutoff: f64) -> Option<String> {
    let name = &name[..name.floor_char_boundary(256)];
    let scored = known.into_iter().map(|other| (strsim::normalized_damerau_levenshtein(name, other), other));
    let mut nearest: Vec<(f64, &str)> = scored.filter(|&(score, _)| score >= cutoff).collect();
    nearest.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    let quoted: Vec<String> = nearest.iter().take(3).map(|(_, other)| format!("'{other}'")).collect();
    (!quoted.is_empty()).then(|| format!("; did you mean {}?", quoted.join(" or ")))
}

pub const ALIKE: f64 = 0.6;
