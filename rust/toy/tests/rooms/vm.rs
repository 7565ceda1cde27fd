use rewright_toy::{data, function, with_function};
use rewright_vm::{Code, Function, Val};

fn shown(function: &'static Function, arguments: &[Val]) -> Result<String, String> {
    with_function("", |machine, _| Ok(machine.call(function, arguments)?.big()?.to_string()))
}

#[test]
fn integers_grow_beyond_a_word() {
    let code = [
        data!["move", 1_u32, -1_i64],
        data!["move", 2_u32, -2_i64],
        data!["next", 3_u32, 0_u32, 2_u32, false, 5_u32],
        data!["binary", 1_u32, "mul", 1_u32, 3_u32],
        data!["jump", 2_u32],
        data!["return", 1_u32],
    ];
    let product = function(1, 4, code, data![1_i64, 0_i64]);
    assert_eq!(shown(product, &[Val::tuple(1..=25_i64)]), Ok("15511210043330985984000000".into()));
}

#[test]
fn division_rounds_down_and_refuses_zero() {
    let divide = function(2, 2, [data!["binary", 0_u32, "floordiv", 0_u32, 1_u32], data!["return", 0_u32]], data![]);
    let quotient = |a: i64, b: i64| shown(divide, &[a.into(), b.into()]);
    assert_eq!(quotient(-7, 2), Ok("-4".into()));
    assert_eq!(quotient(i64::MIN, -1), Ok("9223372036854775808".into()));
    assert!(quotient(1, 0).unwrap_err().contains("zero"));
}

#[test]
fn endless_recursion_is_an_error() {
    let call_itself = data!["call", 0_u32, 0_u32, data![0_u32], data![], false];
    let endless = function(1, 1, [call_itself, data!["return", 0_u32]], data![]);
    assert!(shown(endless, &[endless.into()]).unwrap_err().contains("error"));
}

/// The interpreter reads registers and instructions without checking.
#[test]
fn a_program_that_could_leave_its_frame_does_not_load() {
    let loads = |first: Val, last: Val| Code::load(&data![data![first, last], data![1_u32, 2_u32], data![()], 1_u32]);
    let end = || data!["return", 0_u32];
    assert!(loads(data!["move", 0_u32, -1_i64], end()).is_ok());
    for wrong in [data!["move", 1_u32, 0_u32], data!["move", 0_u32, -2_i64], data!["jump", 2_u32], data!["halt"]] {
        assert!(loads(wrong, end()).is_err());
    }
    assert!(loads(end(), data!["move", 0_u32, 0_u32]).is_err());
}
