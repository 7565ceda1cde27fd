//! Spellings, errors and limits. The expected spellings are those of mlir-opt 22 unless a comment says otherwise.

mod common;

use common::{parse, try_parse};
use rewright_attrs::{DialectDef, DialectSyntax, MAX_DEPTH, Piece, register, set_dialect_loader};

const CANONICAL: &str = r#"si7
tuple<complex<f32>, none, (i32) -> (() -> ())>
vector<2x[4]xf8E4M3FN>
tensor<0x?xindex, 1 : i64>
memref<2x?xf32, strided<[?, 1], offset: 4>, 3>
memref<*xui8, "shared">
[1, 2 : i8, true, -1 : si1, 1.500000e+00, 0x7FF0000000000000 : f64, unit]
340282366920938463463374607431768211455 : ui128
[3.40282347E+38 : f32, 0x4B800000 : f32, 0.001234567, 1.234567891E-5, 4.940660e-324, -0.000000e+00 : bf16]
[0.100000000000000005551 : f80, 0x3FFF0000000000000000000000000001 : f128, 0x7F : f8E4M3FN]
"a\0A\22\\\C3\A9" : i32
{a = @x::@"y z", "b c"}
[array<i1: true, false>, array<ui64: 18446744073709551615>, array<f32: -1.000000e+00>, array<i16>]
dense<[[1, 2], [3, -4]]> : tensor<2x2xi4>
dense<(1,2)> : tensor<9223372036854775807x9223372036854775807xcomplex<i32>>
dense<["a", ">"]> : tensor<2x!x.string>
dense<> : tensor<2x0xf32>
sparse<[[0, 0], [1, 2]], [1, 5]> : tensor<3x4xi32>
[distinct[0]<>, distinct[1]<1 : i64>, distinct[0]<>]
affine_map<(d0, d1)[s0] -> (-d0 + d1 floordiv 2 - 3, d0 - (d1 mod s0) * 3)>
affine_set<(d0)[s0] : (d0 - s0 >= 0, d0 == 0)>
loc(fused<"m">[callsite("f"("a":1:2) at "b":1:2 to :5), "c":1:2 to 3:4])
[!x.y<"a>" -> (b)>, #x<y z> : i32, #x<y<1> z<2>>]"#;

#[test]
fn canonical_text_prints_unchanged() {
    for text in CANONICAL.lines() {
        assert_eq!(parse(text).to_string(), text);
    }
}

#[test]
fn other_text_is_normalised() {
    for (text, printed) in [
        ("\u{FEFF} tensor<2 x // a > comment\r\n\tf32>", "tensor<2xf32>"),
        ("memref<2xf32, affine_map<(i) -> (i)>, 0>", "memref<2xf32>"),
        ("0xFF : i8", "-1 : i8"),
        ("1.0e39 : f4E2M1FN", "6.000000e+00 : f4E2M1FN"),
        ("{b = unit, a = 1}", "{a = 1 : i64, b}"),
        ("dense<[7, 7]> : vector<2xi8>", "dense<7> : vector<2xi8>"),
        ("dense<\"0x05\"> : tensor<3xi1>", "dense<[true, false, true]> : tensor<3xi1>"),
        (
            "affine_map<(i, j) -> (2 + j + i, i - (i floordiv 4) * 4)>",
            "affine_map<(d0, d1) -> (d0 + d1 + 2, d0 mod 4)>",
        ),
        ("loc(fused[\"a\", unknown, fused[\"a\"]])", "loc(\"a\")"),
        ("!x<y>", "!x.y"),
        // MLIR leaves the alias dangling.
        ("!t = i32 #x.y<!t, \"!t\", !u>", "#x.y<i32, \"!t\", !u>"),
    ] {
        assert_eq!(parse(text).to_string(), printed);
    }
}

#[test]
fn invalid_text_is_refused() {
    for (text, message) in [
        ("i16777216", "at most"),
        ("vector<0xf32>", "positive"),
        ("tensor<2xnone>", "element type"),
        ("memref<2xf32, strided<[1, 1]>>", "rank"),
        ("256 : i8", "out of range"),
        ("-1 : ui8", "out of range"),
        ("1 : f32", "expected a float"),
        ("\"a\\q\"", "escape"),
        ("{a, a}", "duplicate"),
        ("dense<[[1], [2, 3]]> : tensor<2x2xi8>", "differ in shape"),
        ("dense<[1, 2]> : tensor<3xi8>", "does not match"),
        ("dense<\"0x010203\"> : tensor<2xi8>", "do not fit"),
        ("dense<1> : tensor<?xi8>", "static"),
        ("sparse<[3], [1]> : tensor<3xi8>", "outside"),
        ("[distinct[0]<1>, distinct[0]<2>]", "another attribute"),
        ("affine_map<(i) -> (i * i)>", "non-affine"),
        ("#a = 1 #a = 2 #a", "redefinition"),
        ("#a = loc(#b) #b = loc(#a) #a", "depends on itself"),
        ("!x.y<(>", "unbalanced"),
    ] {
        let error = try_parse(text).expect_err(text);
        assert!(error.contains(message), "{text}: {error}");
    }
}

#[test]
fn no_prefix_of_valid_text_panics() {
    for text in CANONICAL.lines() {
        (0..text.len()).for_each(|end| _ = try_parse(&text[..end]));
    }
}

#[test]
fn nesting_works_to_the_limit_and_fails_past_it() {
    for [before, open, middle, close, after] in [
        ["", "[", "1", "]", ""],
        ["", "{a = ", "1 : i8", "}", ""],
        ["", "tuple<", "i8", ">", ""],
        ["", "(", "i8", ") -> i8", ""],
        ["loc(", "\"a\"(", "\"b\"", ")", ")"],
        ["affine_map<(d0, d1) -> (", "", "d0", " + d1 + d0", ")>"],
        ["affine_map<(d0, d1) -> (", "d0 - (", "d0 + d1", ")", ")>"],
    ] {
        let nest = |depth: usize| [before, &open.repeat(depth), middle, &close.repeat(depth), after].concat();
        assert!(parse(&nest(4096)).to_string() == nest(4096), "{open}{close}");
        assert!(try_parse(&nest(MAX_DEPTH + 1)).unwrap_err().contains("nesting"), "{open}{close}");
    }
}

#[test]
fn expansion_is_capped() {
    let doubling: String = (1..80).map(|i| format!("#a{i} = [#a{0}, #a{0}]\n", i - 1)).collect();
    assert!(try_parse(&format!("#a0 = 1\n{doubling} #a79")).unwrap_err().contains("too large"));
    assert!(try_parse(&format!("{} : i16000000", "9".repeat(1 << 20))).unwrap_err().contains("digits"));
}

#[test]
fn dialects_load_when_first_named() {
    fn load(dialect: &str) {
        static ONCE: std::sync::Once = std::sync::Once::new();
        if dialect != "demo" {
            return;
        }
        ONCE.call_once(|| {
            let define =
                |name: &str, is_type, syntax| register(DialectDef { name: name.into(), is_type, class: 0, syntax });
            let token = |text: &str| Piece::Literal(text.into());
            let words = |text: &str| text.split_whitespace().map(String::from).collect();
            let pieces =
                vec![token("<"), Piece::Integers, token(","), token("of"), token("="), Piece::Type, token(">")];
            define("demo.box", true, DialectSyntax::Pieces(pieces));
            define("demo.axis", false, DialectSyntax::Pieces(vec![Piece::Keyword]));
            let groups = vec![("none".into(), words("")), ("all".into(), words("a b c"))];
            let flags =
                DialectSyntax::Enum { cases: words("a b c"), flags: true, groups, separator: ", ".into(), bare: false };
            define("demo.flags", false, flags);
        });
    }
    set_dialect_loader(load);
    for (text, printed) in [
        ("!demo.box<1,-2,of=i8>", "!demo.box<1, -2, of = i8>"),
        ("#demo<axis   x>", "#demo<axis x>"),
        ("#demo.flags<c,a>", "#demo.flags<a, c>"),
        ("#demo<flags<c,a,b>>", "#demo.flags<all>"),
        ("#demo.flags<none>", "#demo.flags<none>"),
        ("#demo.other<c,a>", "#demo.other<c,a>"),
    ] {
        assert_eq!(parse(text).to_string(), printed);
    }
    assert!(try_parse("#demo.flags<d>").unwrap_err().contains("one of a, b, c"));
}
