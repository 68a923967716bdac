//! `xgkick profile`, and the timing model as a program sees it.

use serde_json::Value;

use crate::test_dir::TestDir;

/// The number that follows `label` in `text`.
#[track_caller]
fn after(text: &str, label: &str) -> f64 {
    let rest = text.split_once(label).unwrap_or_else(|| panic!("no {label:?} in:\n{text}")).1.trim_start();
    let digits: String = rest.chars().take_while(|c| c.is_ascii_digit() || ".,".contains(*c)).collect();
    digits.replace(',', "").parse().unwrap()
}

#[test]
fn the_manual_gives_the_models_figures_and_they_meet_their_sources() {
    let printed = TestDir::new().xgkick("run calibrate --headless").ends(0).out;
    let manual = include_str!("../../../docs/timing.md");
    let figures: Vec<_> =
        printed.lines().filter_map(|line| line.strip_prefix("  ")?.rsplit_once(' ')).collect();
    assert!(figures.len() > 100);
    for (name, value) in figures {
        let row = manual.lines().find_map(|line| line.strip_prefix(&format!("| {} | ", name.trim_end())));
        let [model, source, evidence, ..] =
            row.unwrap_or_else(|| panic!("no row for {name}")).split('|').map(str::trim).collect::<Vec<_>>()
                [..]
        else {
            panic!("{name}: the row is short")
        };
        let stated = model.parse::<f64>().unwrap();
        let model = value.parse::<f64>().unwrap();
        let source = source.parse::<f64>();
        // Where the probe's own code lies in the cache moves the longer figures a little.
        assert!((stated - model).abs() <= 0.05 * model, "{name}: {model}");
        match evidence {
            "documented" | "measured" => assert_eq!(Ok(model), source, "{name}"),
            "documented rate" | "estimate" => assert!((model / source.unwrap() - 1.0).abs() <= 0.1, "{name}"),
            _ => assert!(["guess", "guide", "fitted"].contains(&evidence), "{name}"),
        }
    }
}

#[test]
fn a_consoles_figures_are_shown_beside_the_models() {
    let dir = TestDir::new();
    dir.xgkick("list --save .").ends(0);
    dir.xgkick("run calibrate.elf --headless").ends(0).says(&["Saved as calibrate.txt"]);
    let figures = dir.read("calibrate.txt");
    let row = |cycles: &str| format!("  {:48}{cycles:>8}", "DIV, latency");
    let log = format!("ps2link is ready\n{}", figures.replace(&row("37.0"), &row("74.0")));
    dir.write("log.txt", log.replace('\n', "\r\n"));
    dir.xgkick("calibrate log.txt").ends(0).says(&["DIV, latency", "74.0      37.0    -50% *", "within 5%"]);
    dir.write("log.txt", "nothing");
    dir.xgkick("calibrate log.txt").ends(125).says(&["log.txt has no line"]);
}

#[test]
fn watching_changes_no_frame_and_no_cycle() {
    let dir = TestDir::new();
    for demo in ["gears", "cube"] {
        let outcome = |command: &str| {
            dir.xgkick(&format!("{command} {demo} --headless --frames 20 --stats s.json --screenshot s.png"))
                .ends(0);
            let mut stats: Value = serde_json::from_str(&dir.read("s.json")).unwrap();
            stats["host_seconds"].take();
            (stats, dir.picture("s.png").pixels)
        };
        let plain = outcome("run");
        for command in ["run --check", "profile", "profile --check"] {
            assert!(outcome(command) == plain, "{command} {demo}");
        }
    }
}

#[test]
fn compiled_code_gives_the_interpreters_profile() {
    let dir = TestDir::new();
    for demo in ["gears", "cloth", "water"] {
        let [reference, compiled] = ["interpreter", "jit"].map(|engine| {
            let run =
                dir.xgkick(&format!("profile {demo} --frames 12 --engine {engine} --trace t.json")).ends(0);
            (run.out, dir.read("t.json"))
        });
        assert!(reference == compiled, "{demo}:\n{}\n{}", reference.0, compiled.0);
    }
}

/// VU1 goes round a loop of six pairs 10,000 times, and stalls for three cycles in each. The EE sleeps.
const SLOW_LOOP: &str = "
        DMAend *
        MPG 0, *
        sub vf01, vf00, vf00    iaddiu vi01, vi00, 10000
lap:    add vf01, vf01, vf00    isubiu vi01, vi01, 1
        add vf02, vf01, vf00    nop
        nop                     nop
        nop                     nop
        nop                     ibne vi01, vi00, lap
        nop                     nop
        nop[e]                  nop
        nop                     nop
        .EndMpg
.rept 20
        MSCAL 0
.endr
        .EndDmaData
";

#[test]
fn a_loops_cycles_stalls_and_their_cause_are_counted() {
    let dir = TestDir::with_probe("hazards");
    dir.write("slow.dsm", SLOW_LOOP);
    dir.xgkick("asm slow.dsm -o chain.bin --map slow.map").ends(0);
    let unnamed = dir.xgkick("profile hazards.elf --frames 1 -- chain").ends(0);
    unnamed.says(&[
        "The bottleneck is VU1",
        "a loop of 9 cycles in VU1 program 1 (0x0008)",
        "33% stalled",
        "add.xyzw vf02",
    ]);
    let named = dir.xgkick("profile hazards.elf --frames 1 --map slow.map -- chain").ends(0);
    // 20 x 10,000 x 9 cycles.
    assert!((after(&named.out, "VU1, busy for") - 6.10).abs() < 0.02, "{}", named.out);
    named.says(&["9.0      6       200,000  slow.dsm (lap, 0x0008)", "600,000  200,000  vf01", "slow.dsm:6"]);
}

#[test]
fn polling_and_sleeping_are_not_busy() {
    let dir = TestDir::with_probe("hazards");
    // It polls CHCR while 65,536 quadwords move.
    let out = dir.xgkick("profile hazards.elf -- no-length").ends(0).says(&["The bottleneck is DMA"]).out;
    assert_eq!(after(&out, "DMA bytes, ToSpr"), 16.0 * 65536.0);
    assert!(after(&out, "\n  EE") < 0.1 * after(&out, "\n  DMA"), "{out}");
}

#[test]
fn a_stripped_programs_functions_are_found_from_its_calls() {
    let dir = TestDir::with_probe("hazards");
    let elf = crate::test_dir::probe("hazards");
    // e_shoff and e_shnum: with no sections there are no symbols.
    let mut stripped = elf.to_vec();
    stripped[32..36].fill(0);
    stripped[48..50].fill(0);
    dir.write("stripped.elf", stripped);
    let symbols = emu_core::Symbols::parse(elf);
    let is_fill =
        |address: &u32| symbols.nearest(*address).is_some_and(|symbol| symbol.name.contains("fill_packet"));
    let start = (0x10_0000..0x20_0000).step_by(4).find(is_fill).unwrap();
    dir.xgkick("profile stripped.elf --rows 999 -- dirty-dma").ends(0).says(&[&format!("fn_{start:08x}")]);
    let named = dir.xgkick("profile stripped.elf --rows 999 --symbols hazards.elf -- dirty-dma");
    named.ends(0).says(&["hazards::fill_packet", "EE source lines", "probes/hazards.rs:"]);
}

#[test]
fn the_trace_has_a_track_a_unit_and_agrees_with_the_totals() {
    let dir = TestDir::new();
    dir.xgkick("profile gears --frames 12 --trace t.json --stats s.json").ends(0);
    let [trace, stats] =
        ["t.json", "s.json"].map(|name| serde_json::from_str::<Value>(&dir.read(name)).unwrap());
    let events = trace["traceEvents"].as_array().unwrap();
    let slices = |unit: &str| {
        let track = &events
            .iter()
            .find(|event| event["name"] == "thread_name" && event["args"]["name"] == unit)
            .unwrap()["tid"];
        events.iter().filter(|event| event["ph"] == "X" && event["tid"] == *track).collect::<Vec<_>>()
    };
    for unit in ["Frames", "EE", "DMA", "VIF1", "VU1", "GIF", "GS"] {
        let times: Vec<_> =
            slices(unit).iter().map(|slice| ["ts", "dur"].map(|key| slice[key].as_f64().unwrap())).collect();
        assert!(
            !times.is_empty() && times.windows(2).all(|pair| pair[0][0] + pair[0][1] <= pair[1][0] + 1e-6),
            "{unit}"
        );
    }
    let busy: u64 = slices("VU1").iter().map(|slice| slice["args"]["busy cycles"].as_u64().unwrap()).sum();
    // The total also counts the time held in XGKICK.
    assert!(0 < busy && busy <= stats["vu1_cycles"].as_u64().unwrap());
}

#[test]
fn the_page_stands_alone_and_keeps_names_as_text() {
    let dir = TestDir::new();
    dir.write("<b>&.elf", roms::DEMOS.iter().find(|demo| demo.name == "triangle").unwrap().elf);
    dir.xgkick("profile <b>&.elf --from 5 --frames 10 --report p.html").ends(0);
    let page = dir.read("p.html");
    assert!(
        page.contains("Profile of &lt;b&gt;&amp;.elf") && !page.contains("<b>") && !page.contains("<script")
    );
    assert!(page.contains("Timeline of a typical frame") && page.contains("src=\"data:image/png;base64,"));
    // A clear, and one triangle over part of it.
    assert!(
        (1.05..1.5).contains(&after(&page, "Each pixel is drawn")) && after(&page, "on average, and") == 2.0
    );
}

#[test]
fn a_program_that_ends_before_from_is_an_error() {
    TestDir::new().xgkick("profile hello --from 50").ends(125).says(&["ended at frame 0, before --from 50"]);
}
