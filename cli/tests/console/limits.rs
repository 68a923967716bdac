//! A guest that never stops, or takes all that it can get.

use crate::workshop::{Run, Workshop};

fn run_away(workshop: &Workshop, options: &str, case: &str) -> Run {
    workshop.xgkick(&format!("run runaway.elf --headless {options} -- {case}"))
}

#[test]
fn endless_work_ends_at_the_timeout_on_either_engine() {
    let workshop = Workshop::with_probe("runaway");
    for engine in ["interpreter", "jit"] {
        let run = |case| run_away(&workshop, &format!("--timeout 0.01 --engine {engine}"), case).ends(124);
        run("chain").says(&["timed out, after 0.0", "DMA channel Gif"]);
        run("microprogram").says(&["timed out, after 0.0", "VU1"]);
        let flood = run("text").says(&["timed out, after 0.0"]);
        assert!(flood.out.matches("and more\n").count() > 1000, "{}", flood.out.len());
    }
}

#[test]
fn the_drive_is_full_at_the_write_limit() {
    let notice = "may add 1 MB to its folders";
    let workshop = Workshop::with_probe("runaway");
    run_away(&workshop, "--write-limit 1", "bytes").ends(0).says(&["15, then error 28", "host:big", notice]);
    assert_eq!(workshop.path("big").metadata().unwrap().len(), 15 << 16);
    run_away(&workshop, "--write-limit 1", "files").ends(0).says(&["16, then error 28", "host:16", notice]);
    assert!(workshop.path("15").exists() && !workshop.path("16").exists());
}

#[test]
fn a_guest_runs_out_of_descriptors() {
    run_away(&Workshop::with_probe("runaway"), "--timeout 1", "descriptors")
        .ends(0)
        .says(&["64, then error 24"]);
}
