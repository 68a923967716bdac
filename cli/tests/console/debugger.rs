//! `xgkick debug`.

use crate::workshop::{Run, Workshop};

const DOUBLE: &str = "\
        nop                 lq vf1, 5(vi0)
        add vf2, vf1, vf1   nop
store:  nop[e]              sq vf2, 6(vi0)
        nop                 nop
";

fn debug(arguments: &str, script: &str) -> Run {
    let workshop = Workshop::new();
    workshop.write("double.vsm", DOUBLE);
    workshop.write("script.txt", script);
    workshop.xgkick(&format!("debug {arguments} --script script.txt"))
}

#[test]
fn a_microprogram_alone_steps_on_either_unit() {
    let script =
        "set [5] = 1.5 2.0 3.0 4.0\nstep\nbreak store\ncontinue\nprint vf2\ncontinue\nmemory 6 hex\n";
    for (arguments, unit) in [("double.vsm", "VU1"), ("double.vsm --vu0", "VU0")] {
        let said = [
            unit,
            "double.vsm:2",
            "stalls 3",
            "breakpoint 1\n",
            "3.0",
            "4.0",
            "6.0",
            "8.0",
            "has ended",
            "40400000",
        ];
        debug(arguments, script).ends(0).says(&said);
    }
}

#[test]
fn a_whole_program_stops_at_its_kick() {
    debug("triangle", "kick\nregisters\nquit\n").ends(0).says(&[
        "(ee) kick",
        "VU1 at frame",
        "xgkick",
        ": xgkick",
        "(vu1) registers",
        "vf",
    ]);
}

#[test]
fn a_mistake_is_explained_and_the_script_goes_on() {
    let run =
        debug("double.vsm", "stpe\nbreak nowhere\nmemory 9999\nset vi1 = 70000\nset vf0 = 2.0\nprint vf0\n");
    run.ends(1).says(&["did you mean `step`", "nowhere", "has 1024", "16 bits", "a constant", "1.0"]);
}
