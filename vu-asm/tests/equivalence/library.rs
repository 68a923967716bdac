//! The GL library's own microprograms, scheduled and not, on random batches.

use std::collections::HashMap;

use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use vu_asm::{Assembly, Options, assemble, assemble_file};

use crate::{config, memory, observe};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../guest-gl/vu");

/// The constants of the library's `layout.h`.
fn layout() -> HashMap<String, u32> {
    let header = std::fs::read_to_string(format!("{FOLDER}/layout.h")).unwrap();
    let names: Vec<_> =
        header.lines().filter_map(|line| line.strip_prefix("#define ")?.split_whitespace().next()).collect();
    let values =
        assemble("layout.vsm", &format!("{header}\n.word {}", names.join(",")), &Options::default()).unwrap();
    names
        .into_iter()
        .map(String::from)
        .zip(values.bytes().as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)))
        .collect()
}

/// Random numbers everywhere, but for the integers that steer the programs.
fn batch(layout: &HashMap<String, u32>, seed: u64, dice: [u32; 32]) -> Vec<u128> {
    let (mut memory, mut dice) = (memory(seed), dice.into_iter().cycle());
    let mut roll = |sides: u32| dice.next().unwrap_or_default() % sides;
    let mut set = |address: u32, field: usize, word: u32| {
        let quadword = &mut memory[address as usize];
        *quadword = *quadword & !(0xFFFF_FFFF << (32 * field)) | u128::from(word) << (32 * field);
    };
    let (count, lights, size) = (1 + roll(12), roll(4), layout["VERTEX_SIZE"]);
    let cull = layout[["CULL_NONE", "CULL_NEGATIVE", "CULL_POSITIVE"][roll(3) as usize]];
    let faces = [(); 2].map(|()| roll(64) & !layout["FACE_CULLED"]);
    for (address, words) in [
        (
            layout["SETTINGS"],
            [
                roll(1024),
                cull,
                layout["LIGHTS"] + lights * layout["LIGHT_SIZE"],
                layout["USER_PLANES"] + roll(2),
            ],
        ),
        (layout["LINKS"], [0; 4]),
        (layout["LINKS"] + layout["AFTER_FAST"] / 4, [0; 4]),
        (layout["FACES"], [faces[0], faces[1], 2 * size, size]),
        (layout["BUFFERS"], [count, roll(8), count * size, count.next_multiple_of(2) * size]),
    ] {
        words.into_iter().enumerate().for_each(|(field, word)| set(address, field, word));
    }
    for light in 0..lights {
        set(layout["LIGHTS"] + light * layout["LIGHT_SIZE"] + layout["L_AMBIENT"], 3, roll(8));
    }
    for vertex in 0..count {
        let edges =
            roll(256) & (layout["EDGE_AB"] | layout["EDGE_BC"] | layout["EDGE_CA"] | layout["REVERSED"]);
        let control =
            if vertex < 2 { layout["NO_DRAW"] } else { edges | (vertex % 2 * layout["TAKE_PREVIOUS"]) };
        set(
            layout["BUFFERS"] + 1 + vertex * size + layout["POSITION"],
            3,
            (control as f32 / 16.0 + 4096.0).to_bits(),
        );
    }
    // Mostly, the guard band is so wide that something is left to draw, or that nothing needs clipping.
    let reach = [1.0_f32, 8.0, 1e6][roll(3) as usize];
    (0..4).for_each(|column| {
        set(layout["EYE_TO_GUARD"] + column, 3, (reach * f32::from(column == 3)).to_bits())
    });
    memory
}

fn check(file: &str, defines: &[(&str, u32)]) {
    let [scheduled, plain]: [Assembly; 2] = [true, false].map(|schedule| {
        let mut options = Options::default();
        options.defines = defines.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
        options.schedule = schedule;
        assemble_file(format!("{FOLDER}/{file}"), &options).unwrap()
    });
    let layout = layout();
    let result = TestRunner::new(config(200)).run(&any::<(u64, [u32; 32])>(), |(seed, dice)| {
        let (memory, top) = (batch(&layout, seed, dice), layout["BUFFERS"] as u16);
        prop_assert!(observe(&scheduled, &memory, top, 2) == observe(&plain, &memory, top, 2));
        Ok(())
    });
    assert!(result.is_ok(), "{file} with {defines:?}: {result:?}");
}

#[test]
fn the_fast_programs_leave_the_same_memory_and_packets() {
    for shading in 0..4 {
        for (culling, foggy) in [(0, 0), (1, 0), (1, 1)] {
            check("fast.vcl", &[("SHADING", shading), ("CULLING", culling), ("FOGGY", foggy)]);
        }
    }
}

#[test]
fn the_general_program_leaves_the_same_memory_and_packets() {
    check("general.vcl", &[]);
}
