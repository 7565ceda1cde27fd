use rewright_attrs::{Attr, Parser, Source};

/// Reads alias definitions and then one attribute.
pub fn try_parse(text: &str) -> Result<Attr, String> {
    let source = Source::new("test", text, 1);
    let mut parser = Parser::new(&source);
    loop {
        let mut ahead = parser.clone();
        if !(matches!(ahead.peek(), b'#' | b'!') && ahead.suffix_id().is_ok() && ahead.peek() == b'=') {
            break;
        }
        drop(ahead);
        parser.alias_definition().map_err(|error| error.message)?;
    }
    let attr = parser.attribute().map_err(|error| error.message)?;
    if parser.at_end() { Ok(attr) } else { Err("trailing text".into()) }
}

pub fn parse(text: &str) -> Attr {
    try_parse(text).unwrap_or_else(|message| panic!("{text:.200}: {message}"))
}
