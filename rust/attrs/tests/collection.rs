//! A test binary of its own, since nothing else may use attributes during a collection.

mod common;

use common::parse;
use rewright_attrs::{Attr, collect, garbage_bytes};

#[test]
fn collection_keeps_roots_and_reuses_the_other_ids() {
    let (retained, rooted) = (parse("[tensor<3xi5>]"), parse("{a = 1 : i7}"));
    retained.retain();
    let fill = |round: i64| (0..10_000).map(|i| Attr::int(Attr::I64, round << 32 | i)).max().unwrap();
    let highest = fill(0);
    assert!(garbage_bytes() > 100_000);
    for round in 1..10 {
        // SAFETY: this is the only test here, and it uses only its roots afterwards.
        unsafe { collect(|mark| [rooted, Attr::NONE, highest, Attr(u32::MAX)].into_iter().for_each(mark)) };
        assert_eq!(garbage_bytes(), 0);
        assert!(fill(round).0 < 2 * highest.0);
    }
    assert_eq!((parse("[tensor<3xi5>]"), parse("{a = 1 : i7}"), parse("true")), (retained, rooted, Attr::TRUE));
}
