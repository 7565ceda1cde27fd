use rewright_toy::{body_text, generic, with_function};

#[test]
fn values_are_numbered_afresh() {
    let text = with_function(&generic("%x = input; %y = neg %x; %z = neg %y; print %z %x; return"), body_text);
    assert_eq!(text, Ok(generic("%0 = input; %1 = neg %0; %2 = neg %1; print %2 %0; return")));
}

#[test]
fn twins_keep_their_own_attributes() {
    let lines = ["{a = 1 : i8}", "{a = 1 : i8}", "{a = 2 : i8}", "{a = \"\\22\\0A\"}"];
    let body = lines.map(|attributes| format!("\"toy.print\"() {attributes} : () -> ()")).join("\n");
    assert_eq!(with_function(&body, body_text), Ok(body));
}

#[test]
fn blocks_read_back_as_they_were_printed() {
    let first = with_function(&generic("jump ^b; ^a:; return %x; ^b:; %x = input; jump ^a ^b"), body_text).unwrap();
    assert!(first.contains("[^bb1, ^bb2]"), "{first}");
    assert_eq!(with_function(&first, body_text), Ok(first));
}
