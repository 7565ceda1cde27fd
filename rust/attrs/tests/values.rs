//! Numbers, dense constants and blobs through the API.

mod common;

use common::parse;
use num_bigint::BigInt;
use rewright_attrs::{Attr, Data, FloatKind, Number};

fn raw_bytes(constant: Attr) -> Vec<u8> {
    let mut bytes = vec![0; constant.raw_len().unwrap()];
    constant.read_raw_bytes(&mut bytes);
    bytes
}

#[test]
fn integers_wrap_to_their_type() {
    assert_eq!(Attr::int(Attr::I1, 1), Attr::TRUE);
    assert_eq!(Attr::int(Attr::I8, 200), parse("-56 : i8"));
    assert_eq!(Attr::int(parse("ui64"), -1).splat(), Some(Number::Big(u64::MAX.into())));
    assert_eq!(Attr::big_int(parse("i65"), &((BigInt::from(1) << 65) - 3)).splat(), Some(Number::Int(-3)));
}

#[test]
fn every_narrow_float_survives_f64_and_text() {
    for &kind in FloatKind::ALL.iter().filter(|kind| kind.width() <= 16) {
        let ty = parse(kind.name());
        for bits in 0..1 << kind.width() {
            assert_eq!(kind.from_f64(kind.to_f64(bits)), bits, "{kind:?}");
            let attr = Attr::new(Data::Float { ty, bits });
            assert_eq!(parse(&attr.to_string()), attr);
        }
    }
}

#[test]
fn floats_round_to_even() {
    assert_eq!(FloatKind::F16.from_f64(2049.0), FloatKind::F16.from_f64(2048.0));
    assert_eq!(FloatKind::F16.from_f64(2051.0), FloatKind::F16.from_f64(2052.0));
    assert_eq!(FloatKind::F16.from_f64(65520.0), 0x7C00);
    assert_eq!(FloatKind::F80.from_f64(1.0), 0x3FFF_8000_0000_0000_0000);
    assert_eq!(parse("0x3FFF0000000000000000000000000001 : f128").splat(), None);
}

#[test]
fn elements_are_read_picked_and_reshaped() {
    let values = parse("dense<[1, -2, 3, 3]> : tensor<4xi4>");
    assert_eq!((values.number(1), values.number(4), values.splat()), (Some(Number::Int(-2)), None, None));
    assert_eq!(values.gather(parse("i4"), &[1]), Some(parse("-2 : i4")));
    assert_eq!(values.gather(parse("vector<2xi4>"), &[2, 3]), Some(parse("dense<3> : vector<2xi4>")));
    assert_eq!(values.reshape(parse("tensor<2x2xi4>")), Some(parse("dense<[[1, -2], [3, 3]]> : tensor<2x2xi4>")));
    assert_eq!(values.reshape(parse("tensor<3xi4>")), None);
    assert_eq!(Attr::from_numbers(values.ty(), &[1, 14, 3, 19].map(Number::Int)), Some(values));
    assert_eq!(Attr::from_raw_bytes(values.ty(), raw_bytes(values)), Ok(values));
    let splat = Attr::from_number(parse("vector<[4]xf32>"), &Number::Float(0.5));
    assert_eq!(splat, Some(parse("dense<0.5> : vector<[4]xf32>")));
}

#[test]
fn hex_in_a_source_equals_the_same_bytes_in_memory() {
    let bytes: Vec<u8> = (0..100_000).map(|i| (i % 251) as u8).collect();
    let text = |digits: String| format!("dense<\"0x{digits}\"> : tensor<100000xui8>");
    let lazy = parse(&text(const_hex::encode(&bytes)));
    assert!(lazy.to_string() == text(const_hex::encode_upper(&bytes)));
    assert_eq!(lazy.number(99_999), Some(Number::Int(99_999 % 251)));
    assert_eq!(Attr::from_raw_bytes(lazy.ty(), bytes), Ok(lazy));
    assert_eq!(parse(&text("aB".repeat(100_000))).splat(), Some(Number::Int(0xAB)));
}

#[test]
fn many_booleans_are_read_packed_or_a_byte_each_and_print_as_a_list() {
    let packed = parse("dense<\"0x92244992244992244992244912\"> : tensor<101xi1>");
    assert_eq!(raw_bytes(packed)[..5], [0, 1, 0, 0, 1]);
    assert!(packed == parse(&format!("dense<\"0x{}0001\"> : tensor<101xi1>", "000100".repeat(33))));
    assert!(packed.to_string().starts_with("dense<[false, true, false, false, true, "));
}

#[test]
fn threads_agree_on_ids() {
    let intern = || (0..20_000).map(|i| Attr::int(Attr::I32, i)).collect::<Vec<_>>();
    let other = std::thread::spawn(intern);
    assert!(intern() == other.join().unwrap());
}

#[test]
fn large_constants_that_differ_in_one_byte_stay_apart() {
    let ty = parse("tensor<65536xi8>");
    let mask = |at: usize| Attr::from_raw_bytes(ty, (0..65536).map(|index| u8::from(index == at)).collect()).unwrap();
    let masks = [1000, 1001, 1002].map(mask);
    assert!(masks[0] != masks[1] && masks[1] != masks[2] && masks[0] != masks[2]);
    assert_eq!([1000, 1001, 1002].map(mask), masks);
}
