//! What spans a whole file: aliases, resources, forward locations and positions.

use rewright_attrs::{Attr, Location, Number, Parser, Printer, Source};
use std::sync::Arc;

/// Reads an attribute and a resource section.
fn read(text: &str) -> (Attr, String) {
    let source = Source::new("test", text, 1);
    let mut parser = Parser::new(&source);
    let attr = parser.attribute().unwrap();
    parser.file_metadata().unwrap();
    (attr, parser.other_resources())
}

fn write(attr: Attr, other: &str) -> String {
    let mut first = Printer { collecting: Some(Default::default()), ..Printer::default() };
    first.attribute(attr);
    let mut printer = Printer { prelude: first.collecting.map(Arc::new), ..Printer::default() };
    printer.alias_definitions();
    printer.attribute(attr);
    printer.resource_section(other, None);
    String::from_utf8(printer.take().into_bytes()).unwrap()
}

#[test]
fn maps_get_aliases_in_order_of_use() {
    let (attr, _) = read("[affine_set<() : ()>, affine_map<() -> (2)>, affine_map<() -> (1)>] {-# #-}");
    let aliases = "#map = affine_map<() -> (2)>\n#map1 = affine_map<() -> (1)>\n#set = affine_set<() : (0 == 0)>\n";
    assert_eq!(write(attr, ""), format!("{aliases}[#set, #map, #map1]"));
}

#[test]
fn resources_are_kept_if_used_and_renamed_if_they_clash() {
    let text = r#"dense_resource<w> : tensor<2xi8> {-# external_resources: { tool: { on: true } },
        dialect_resources: { x: { k: "v" }, builtin: { w: "0x0100000007ff", unused: "0x01000000" } } #-}"#;
    let ((first, other), (second, _)) = (read(text), read(text));
    assert_eq!(first.number(1), Some(Number::Int(-1)));
    let expected = r#"[dense_resource<w> : tensor<2xi8>, dense_resource<w_1> : tensor<2xi8>]
{-#
  dialect_resources: {
    builtin: {
      w: "0x0100000007FF",
      w_1: "0x0100000007FF"
    },
    x: {
      k: "v"
    }
  },
  external_resources: {
    tool: {
      on: true
    }
  }
#-}
"#;
    assert_eq!(write(Attr::array(&[first, second]), &other), expected);
}

#[test]
fn a_resource_named_only_in_opaque_text_is_kept() {
    let (attr, other) =
        read(r#"#x.y<dense_resource<w> : tensor<i8>> {-# dialect_resources: { builtin: { w: "0x0100000007" } } #-}"#);
    assert!(write(attr, &other).contains("w: \"0x0100000007\""));
}

#[test]
fn locations_may_refer_forward() {
    let source = Source::new("test", "loc(#a) #a = loc(\"f\"(#b)) #b = loc(\"x\":1:2)", 1);
    let mut parser = Parser::new(&source);
    assert_eq!(parser.location().unwrap(), Location::Later(0));
    while !parser.at_end() {
        parser.alias_definition().unwrap();
    }
    parser.pos = 0;
    assert_eq!(parser.known_location().unwrap().to_string(), "loc(\"f\"(\"x\":1:2))");
}

#[test]
fn excerpts_are_short_and_point_at_the_offset() {
    let source = Source::new("test", format!("é!\r\n{0}!{0}", "é".repeat(500)), 10);
    assert_eq!((source.line_column(2), source.line_column(1005)), ((10, 3), (11, 1001)));
    assert_eq!(source.excerpt(2), ("é!".into(), 1));
    let (line, caret) = source.excerpt(1005);
    assert!(line.len() < 170 && line.chars().nth(caret) == Some('!'));
}
