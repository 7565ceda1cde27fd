//! Recognizes the files and characters that are mistaken for MLIR text.

/// What the bytes are and what to do about it, if their start shows that they are not UTF-8 text.
pub fn not_text(bytes: &[u8]) -> Option<&'static str> {
    Some(match bytes {
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => {
            "this text is UTF-32; save it as UTF-8, or convert it with `iconv -f UTF-32 -t UTF-8`"
        }
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [1..=127, 0, _, 0, ..] | [0, 1..=127, 0, _, ..] => {
            "this text is UTF-16; save it as UTF-8, or convert it with `iconv -f UTF-16 -t UTF-8`"
        }
        [0x1F, 0x8B, ..] | [b'P', b'K', 3, 4, ..] => "this file is compressed; unpack it first",
        _ => return None,
    })
}
