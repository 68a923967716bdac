//! `xgkick debug`, by scripts.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::test_dir::{Run, TestDir};

const DOUBLE: &str = "\
        nop                 lq vf1, 5(vi0)
        add vf2, vf1, vf1   nop
store:  nop[e]              sq vf2, 6(vi0)
        nop                 nop
";

const COUNT: &str = "\
        nop                 iaddiu vi1, vi0, 5
again:  nop                 bal vi15, bump
        nop                 iaddi vi1, vi1, -1
        nop[d]              nop
        nop                 ibne vi1, vi0, again
        nop                 nop
        nop[e]              nop
        nop                 nop
bump:   nop[t]              iaddiu vi2, vi2, 10
        nop                 jr vi15
        nop                 isw.y vi2, 3(vi0)
";

const SCALE: &str = "\
        .init_vf_all
        .init_vi_all
        --enter
        --endenter
        lq      point, 0(vi00)
        lq      factor, 1(vi00)
        mul     scaled, point, factor[x]
        sq      scaled, 2(vi00)
        --exit
        --endexit
";

fn debug_in(dir: &TestDir, arguments: &str, script: &str) -> Run {
    dir.write("script.txt", script.replace("; ", "\n"));
    dir.xgkick(&format!("debug --script script.txt {arguments}"))
}

/// The commands are apart by `; `.
fn debug(arguments: &str, script: &str) -> Run {
    let dir = TestDir::new();
    for (name, source) in [("double.vsm", DOUBLE), ("count.vsm", COUNT), ("scale.vcl", SCALE)] {
        dir.write(name, source);
    }
    debug_in(&dir, arguments, script)
}

/// What each command that begins with `start` answered.
fn answers<'a>(run: &'a Run, start: &str) -> Vec<&'a str> {
    let turns = run.out.split("\n(").filter_map(|turn| turn.split_once(") ")?.1.split_once('\n'));
    turns.filter(|(command, _)| command.starts_with(start)).map(|(_, answer)| answer.trim_end()).collect()
}

#[test]
fn the_tutorial_reads_as_the_debugger_answers_and_its_cure_works() {
    const SOURCE: &str = include_str!("../../../docs/missing-triangle/project.vsm");
    let page = include_str!("../../../docs/debugger-tutorial.md");
    let dir = TestDir::new();
    let blocks = |kind| page.split("```").filter_map(move |block| block.strip_prefix(kind));
    let transcript: String = blocks("text\n").collect();
    let commands: Vec<_> = transcript.lines().filter_map(|line| line.strip_prefix("(vu1) ")).collect();
    dir.write("project.vsm", SOURCE);
    dir.write("triangle.txt", include_str!("../../../docs/missing-triangle/triangle.txt"));
    let run = debug_in(&dir, "project.vsm --data triangle.txt", &commands.join("\n")).ends(0);
    assert_eq!(run.out[run.out.find("(vu1) ").unwrap()..], transcript);
    let is_lit = |name| dir.picture(name).at(320, 170) != [0; 3];
    assert_eq!((is_lit("before.png"), is_lit("after.png")), (false, true));

    let cure: Vec<_> = blocks("diff\n").flat_map(str::lines).map(|line| &line[1..]).collect();
    dir.write("project.vsm", SOURCE.replace(cure[0], cure[1]));
    debug_in(&dir, "project.vsm --data triangle.txt", "continue; picture cured.png").ends(0);
    assert_eq!(dir.picture("cured.png").pixels, dir.picture("after.png").pixels);
}

#[test]
fn a_microprogram_alone_steps_on_either_unit() {
    let script =
        "set [5] = 1.5 2.0 3.0 4.0; step; break store; continue; print vf2; continue; memory 6 1 hex";
    for (arguments, unit) in [("double.vsm", "VU1"), ("double.vsm --vu0", "VU0")] {
        let said = [
            "double.vsm:2",
            "stalls 3 cycles for vf01",
            "breakpoint 1\n",
            "(3.0, 4.0, 6.0, 8.0)",
            "has ended",
        ];
        debug(arguments, script).ends(0).says(&[unit]).says(&said).says(&["40400000*"]);
    }
}

#[test]
fn cycles_pass_one_at_a_time_through_a_stall_and_back() {
    let run = debug("double.vsm", "cycle; pipeline; cycle 2; pipeline; cycle; cycle; back cycle 3").ends(0);
    assert_eq!(
        answers(&run, "pipeline"),
        ["stalls 3 cycles for vf01\nin 3: vf01.xyzw", "stalls 1 cycle for vf01\nin 1: vf01.xyzw"]
    );
    run.says(&["cycle 4\n => 0x0008", "cycle 5\nstore:", "cycle 2\n => 0x0008", "stalls 2 cycles"]);
}

#[test]
fn breakpoints_take_conditions_and_counts_and_work_backwards() {
    let script =
        "break bump after 1; c; p vi2; delete; break :5 if vi1 == 1 || vi2 == 10; c; p vi2; rc; p vi2; rc";
    let run = debug("count.vsm", script).ends(0).says(&["as far back as history goes"]);
    assert_eq!(answers(&run, "p "), ["vi02 = 10 (0xa)", "vi02 = 40 (0x28)", "vi02 = 10 (0xa)"]);
    let run = debug("count.vsm", "tbreak 0x40; c; breakpoints; break again; disable; c").ends(0);
    run.says(&["breakpoint 1\n", "there are no breakpoints", "disabled", "has ended"]);
}

#[test]
fn next_steps_over_a_call_and_the_debug_bits_can_be_caught() {
    let run = debug("count.vsm", "step; next; p vi2; catch t; c; delete; catch d; c; p vi2").ends(0);
    run.says(&[
        "=> 0x0018",
        "vi02 = 10",
        "breakpoint 1\n",
        "nop[t]",
        "breakpoint 2\n",
        "nop[d]",
        "vi02 = 20",
    ]);
}

#[test]
fn a_watchpoint_stops_after_the_write_or_going_backwards_before_it() {
    let run = debug(
        "count.vsm",
        "log vi1; watch [3].y if vi2 > 15; c; p [3].y; delete 1; condition 2; rc; p [3].y",
    )
    .ends(0);
    assert_eq!(answers(&run, "p "), ["[3].y = 0x14", "[3].y = 0xa"]);
    run.says(&[
        "watchpoint 1: vi01 5 (0x5) -> 4 (0x4)",
        "watchpoint 2: [3].y 0xa -> 0x14, by `isw.y vi02, 3(vi00)`",
        "count.vsm:11",
    ]);
}

#[test]
fn a_change_is_part_of_history_and_forgets_the_old_future() {
    let script = "step; set vi1 = 2; c; p vi2; back 3; c; p vi2; who vi1; rc; set vi2 = 1; c; p vi2; mscal bump; step; p vi2";
    let run = debug("count.vsm", script).ends(0);
    assert_eq!(
        answers(&run, "p "),
        ["vi02 = 20 (0x14)", "vi02 = 20 (0x14)", "vi02 = 51 (0x33)", "vi02 = 61 (0x3d)"]
    );
}

#[test]
fn vcl_names_stand_for_their_registers() {
    let script = "set [0] = 1.0, 2.0, 3.0, 4.0,  0.5; break :8; c; p scaled.y + 1; registers; who scaled; p scaled fixed12; p sclaed";
    let said = [
        "scaled.y + 1 = 2.0",
        "2.0* scaled",
        "(scale.vcl:7)",
        "(258048.0, 260096.0,",
        "did you mean `scaled`",
    ];
    debug("scale.vcl", script).ends(1).says(&said);
}

#[test]
fn a_mistake_is_explained_with_its_line_and_the_script_goes_on() {
    let mistakes = [
        ("stpe", "script.txt:1: there is no command `stpe`; did you mean `step`?"),
        ("break stor", "did you mean `store`?"),
        ("break 12", "multiples of 8"),
        ("break :99", "no instruction"),
        ("memory 9999", "data memory has 1024"),
        ("set vi1 = 70000", "16 bits"),
        ("set vf0 = 2.0", "a constant"),
        ("set vf1 2.0", "an `=` is missing"),
        ("set q = 1.0 2.0", "takes 1 value"),
        ("print (vi1", "a `)` is missing"),
        ("print vf1 + 1", "pick a field"),
        ("print 1 / vi0", "division by zero"),
        ("watch", "usage: watch PLACE"),
        ("step 0", "not a count"),
        ("back print", "no backwards"),
        ("delete 7", "no breakpoint or watchpoint `7`"),
        ("picture nowhere/a.png", "cannot write"),
        ("st", "could be step or start"),
    ];
    let script = mistakes.map(|(line, _)| line).join("; ") + "; print vf0";
    debug("double.vsm", &script)
        .ends(1)
        .says(&mistakes.map(|(_, complaint)| complaint))
        .says(&["(0.0, 0.0, 0.0, 1.0)"]);
}

#[test]
fn faulty_files_are_named_with_their_lines() {
    let dir = TestDir::new();
    dir.write("double.vsm", DOUBLE);
    dir.write("bad.vsm", "nop nop\nfrob nop\n");
    dir.write("data.txt", "# fine\nvf1 = 1.0\n[2000] = 1\n");
    debug_in(&dir, "bad.vsm", "").ends(1).says(&["bad.vsm:2"]);
    debug_in(&dir, "double.vsm --data data.txt", "")
        .ends(125)
        .says(&["data.txt:3: there is no quadword 2000"]);
}

#[test]
fn a_vertex_is_followed_from_the_ees_store_to_the_gif() {
    let script = "frame 3; start 2; who [top + 1]; vif; dma; kick; gif; gs; ee backtrace";
    let run = debug("triangle", script).ends(0);
    let from = answers(&run, "who")[0].rsplit_once("from ").unwrap().1.lines().next().unwrap().to_owned();
    let said = [
        "by `UNPACK V4-32",
        "sent by the DMA tag at 0x",
        "MSC",
        "-- now",
        "QWC=",
        "xgkick",
        "GIFtag",
        "R=255",
        "pixel (",
        "FRAME_1",
    ];
    run.says(&said).says(&["#0 ", "main"]);
    let run =
        debug("triangle", &format!("frame 3; start 2; print [top + 1].y hex; memory {from} 1; who *{from}"))
            .ends(0);
    let y = answers(&run, "print")[0].rsplit(' ').next().unwrap();
    assert!(y != "00000000" && answers(&run, "memory")[0].contains(y), "{}", run.out);
    run.says(&["ago by the EE at 0x"]);
}

#[test]
fn every_unit_is_seen_at_one_instant() {
    // The EE works on the next gear while VU1 draws. The first kick is a short program's.
    let script = "break gears::draw after 1; c; delete; vu1 kick; vu1 kick; where; ee where; ee step 300; where; vu1 where";
    let run = debug("gears --frames 9", script).ends(0);
    assert!(
        answers(&run, "ee where")[0].contains("thread 1")
            && answers(&run, "vu1 where")[0].contains("into its program"),
        "{}",
        run.out
    );
    let cycle =
        |answer: &str| answer.split("cycle ").nth(1).unwrap().split([',', '\n']).next().unwrap().to_owned();
    assert_eq!(cycle(answers(&run, "where")[0]), cycle(answers(&run, "ee where")[0]));
    assert_eq!(cycle(answers(&run, "where")[1]), cycle(answers(&run, "vu1 where")[0]));
}

#[test]
fn stepping_back_retraces_the_steps() {
    for (start, count) in [("frame 2; start 3", 700), ("tbreak gears::draw after 2; c", 9000)] {
        let look = "where; registers hex";
        let run = debug(
            "gears --frames 9",
            &format!("{start}; step; {look}; step {count}; {look}; back {count}; {look}"),
        )
        .ends(0);
        let values = answers(&run, "registers").iter().map(|text| text.replace('*', " ")).collect::<Vec<_>>();
        let places = answers(&run, "where");
        assert!(places[0] == places[2] && places[0] != places[1], "{}", run.out);
        assert!(
            values[0].lines().all(|line| line.split_whitespace().all(|word| values[2].contains(word))),
            "{}",
            run.out
        );
    }
}

#[test]
fn a_run_that_was_stopped_and_reversed_ends_as_one_left_alone() {
    let wander = "step 50; next; frame 2; step 999; back 1500; back frame; frame; vu1; back kick; who [0]; vif; picture; \
                  ee; threads; watch $sp; c; rc; delete; frame 3; back continue; frame 1; continue";
    let programs = [
        ("gears", "--frames 9"),
        ("cube", "--frames 9 --engine interpreter"),
        ("files", ""),
        ("threads", ""),
        ("services", ""),
    ];
    for (name, limit) in programs {
        let outcomes = [false, true].map(|is_debugged| {
            let (dir, program) = match roms::PROBES.iter().any(|probe| probe.name == name) {
                true => (TestDir::with_probe(name), format!("{name}.elf")),
                false => (TestDir::new(), name.into()),
            };
            let arguments = format!("{program} --headless --stats stats.json --screenshot last.png {limit}");
            let run = match is_debugged {
                true => debug_in(&dir, arguments.trim(), wander),
                false => dir.xgkick(&format!("run {}", arguments.trim())),
            };
            let mut stats: serde_json::Value = serde_json::from_str(&dir.read("stats.json")).unwrap();
            stats["host_seconds"].take();
            (run, stats, dir.picture("last.png").pixels)
        });
        let [(alone, stats, picture), (debugged, debugged_stats, debugged_picture)] = outcomes;
        assert_eq!((alone.status, &stats), (debugged.status, &debugged_stats), "{name}: {}", debugged.out);
        assert!(picture == debugged_picture, "{name}");
        for line in alone.out.lines() {
            let times = |text: &str| text.lines().filter(|own| *own == line).count();
            assert_eq!(times(&debugged.out), times(&alone.out), "{name}: {line}");
        }
    }
}

#[test]
fn history_keeps_within_its_bound_and_still_reaches_the_start() {
    let run =
        debug("cube --history 16", "frame 2; kick; where; frame 120; history; back frame 120; kick; where")
            .ends(0);
    let taken: u32 = answers(&run, "history")[0].split(' ').nth(2).unwrap().parse().unwrap();
    assert!(taken <= 16, "{}", run.out);
    assert_eq!(answers(&run, "where")[0], answers(&run, "where")[1]);
}

#[test]
fn the_ee_has_breakpoints_threads_and_a_stack_even_without_symbols() {
    let dir = TestDir::with_probe("threads");
    let script = "break threads.rs:22; c; threads; backtrace 4; delete; break Semaphore>::signal; break nothing_so_named";
    let run = debug_in(&dir, "threads.elf", script).ends(1);
    run.says(&[
        "main signals",
        "threads.rs:22",
        "* thread 1",
        "thread 4 (priority 63) waits for semaphore",
        "#1 ",
        "no label or symbol",
    ]);

    let deep = "frame 3; backtrace; finish; back finish";
    let mut elf = roms::DEMOS.iter().find(|demo| demo.name == "gears").unwrap().elf.to_vec();
    let named = debug("gears", deep).ends(0);
    const SECTION_TABLE: std::ops::Range<usize> = 32..36;
    elf[SECTION_TABLE].fill(0);
    dir.write("gears", elf);
    let stripped = debug_in(&dir, "gears", deep).ends(0);
    let addresses =
        |run| answers(run, "backtrace")[0].lines().map(|line| line[4..14].to_owned()).collect::<Vec<_>>();
    assert!(addresses(&named).len() > 5 && !stripped.out.contains("guest_"), "{}{}", named.out, stripped.out);
    assert_eq!(addresses(&stripped)[..addresses(&named).len()], addresses(&named));
}

#[test]
#[ignore = "needs clang"]
fn a_label_breaks_on_the_vu_that_holds_it() {
    let dir = TestDir::new();
    dir.xgkick("new game --lang c").ends(0);
    let script = "break orbit.vcl:14 if count == 2; continue; print count; who [0].x; vu1 list each";
    let said = ["on either VU", "VU0 at frame", "orbit.vcl:14", "= 2 (0x2)", "by the EE at", "each"];
    debug_in(&dir, "game --frames 9", script).ends(0).says(&said);
}

#[test]
fn next_goes_back_over_a_call_on_a_vu_and_on_the_ee() {
    let run = debug("count.vsm", "step; next; print vi2; back next; print vi2; back next").ends(0);
    assert_eq!(answers(&run, "print"), ["vi02 = 10 (0xa)", "vi02 = 0 (0x0)"]);
    assert!(
        answers(&run, "back")[0].contains("bal vi15") && answers(&run, "back")[1].contains("iaddiu vi01")
    );

    let script = "break fill_packet; continue; back finish; where; delete; next; next; back next; back next";
    let run =
        debug_in(&TestDir::with_probe("hazards"), "hazards.elf --timeout 1 -- dirty-dma", script).ends(0);
    assert_eq!(answers(&run, "back next"), [answers(&run, "next")[0], answers(&run, "where")[0]]);
}

#[test]
fn the_ees_pc_can_be_set_and_that_is_part_of_history() {
    let script = "break leap; continue; set $pc = $ra; print $pc; step; back; print $pc; delete; continue; back step 20; continue";
    let run = debug_in(&TestDir::with_probe("void"), "void.elf --timeout 1", script).ends(0);
    assert_eq!(answers(&run, "print")[0], answers(&run, "print")[1]);
    run.says(&["came back", "exited with status 0", "exited with status 0"]);
}

#[test]
fn device_registers_can_be_read_and_a_word_shown_as_a_float() {
    let script = "frame; ee; print *0x1000a000 & 0x100; set *0x1000000 = 1.5; print *0x1000000 float; print *0x10006000";
    let run = debug_in(&TestDir::with_probe("runaway"), "runaway.elf --timeout 1 -- chain", script);
    run.ends(1).says(&["= 256 (0x100)", "*0x01000000 = 1.5", "there is no memory at *0x10006000"]);
}

#[test]
fn a_function_that_is_always_inlined_takes_a_breakpoint() {
    let script = "break write_code; continue";
    let run = debug_in(&TestDir::with_probe("hazards"), "hazards.elf --timeout 1 -- dirty-code", script);
    run.ends(0).says(&["(ee) continue\nbreakpoint 1", "(main+", "probes/hazards.rs:"]);
}

#[test]
fn a_crash_can_be_looked_at_and_gone_back_from() {
    let run = debug_in(&TestDir::with_probe("void"), "void.elf", "continue; backtrace; back; continue");
    run.ends(126).says(&[
        "the program has crashed: ",
        "#0 ",
        "(ee) back\nEE at",
        "the program has crashed: ",
    ]);
}

#[test]
#[cfg(unix)]
fn ctrl_c_stops_the_guest_and_not_the_debugger() {
    let dir = TestDir::new();
    dir.write("spin.vsm", "nop iaddiu vi1, vi0, 1\nspin: nop b spin\nnop nop\n");
    let mut command = dir.command();
    let mut child =
        command.args(["debug", "spin.vsm"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(b"log vi1\ncontinue\nprint 6 * 7\n").unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line.starts_with("watchpoint 1: ")));
    assert!(
        std::process::Command::new("sh")
            .args(["-c", &format!("kill -INT {}", child.id())])
            .status()
            .unwrap()
            .success()
    );
    let rest: Vec<_> = lines.collect();
    assert!(
        child.wait().unwrap().success() && rest[0] == "interrupted" && rest.last().unwrap().contains("42"),
        "{rest:?}"
    );
}
