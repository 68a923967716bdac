//! `xgkick test`.

use crate::workshop::{Workshop, probe};

#[test]
fn a_golden_frame_must_be_blessed_and_then_guards_the_picture() {
    let workshop = Workshop::new();
    workshop.write("spin.toml", "program = 'triangle'\nflips = 2");
    workshop.xgkick("test").ends(1).says(&["spin.png is missing"]);
    workshop.xgkick("test --bless").ends(0).says(&["spin.png"]);
    workshop.xgkick("test").ends(0).says(&["1 passed, 0 failed"]);

    workshop.write("spin.toml", "program = 'triangle'\nflips = 9");
    workshop.xgkick("test").ends(1).says(&["pixels", "spin.actual.png"]);
    assert!(workshop.picture("spin.actual.png").pixels != workshop.picture("spin.png").pixels);
    workshop.write("spin.toml", "program = 'triangle'\nflips = 9\ntolerance = 255");
    workshop.xgkick("test").ends(0);
}

#[test]
fn each_test_fails_alone_with_its_reason() {
    let workshop = Workshop::new();
    workshop.write("a.toml", "program = 'hello'");
    workshop.write("a.expected", "Hello from the Emotion Engine!\r\n");
    workshop.write("b.toml", "program = 'hello'");
    workshop.write("b.expected", "Goodbye\n");
    workshop.write("c.toml", "program = 'hello'\nmax-cycles = 10");
    workshop.write("d.toml", "program = 'hello'\nframs = 10");
    workshop.write("deep/e.elf", probe("void"));
    workshop.write("deep/e.expected", "came back\n");
    let reasons = ["Goodbye", "budget of 10", "d.toml", "frams", "crashed", "1 passed, 4 failed"];
    workshop.xgkick("test").ends(1).says(&reasons);

    workshop.xgkick("test --bless").ends(1);
    assert_eq!(workshop.read("b.expected"), "Hello from the Emotion Engine!\n");
    assert_eq!(workshop.read("deep/e.expected"), "came back\n");
}

#[test]
fn a_test_that_cannot_run_its_course_does_not_pass() {
    let workshop = Workshop::new();
    workshop.write("early.toml", "program = 'hello'\nflips = 60");
    workshop.write("gone.expected", "text");
    workshop.write("typo.toml", "programme = 'hello'");
    workshop.xgkick("test --bless").ends(1).says(&[
        "exited before",
        "gone.elf is missing",
        "0 passed, 2 failed",
    ]);
    assert!(!workshop.path("early.png").exists());
    workshop.xgkick("test typo.toml").ends(125).says(&["typo.toml is no test"]);
}

#[test]
fn finding_no_test_is_an_error() {
    let run = Workshop::new().xgkick("test").says(&["no test"]);
    assert_ne!(run.status, 0);
}
