//! A workload for the FPU: points are turned and normalised

#![no_std]
#![no_main]

use guest_rt::math::sqrt;

guest_rt::entry!(main);

fn main() {
    let turn = core::hint::black_box([[0.36f32, 0.48, -0.8], [-0.8, 0.6, 0.01], [0.48, 0.64, 0.6]]);
    let dot = |a: [f32; 3], b: [f32; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    let start: [[f32; 3]; 256] =
        core::array::from_fn(|index| [index as f32, 7.3, 0.37 * index as f32 - 40.0]);
    let mut points = start;
    for _ in 0..10_000 {
        for (point, &start) in points.iter_mut().zip(core::hint::black_box(&start)) {
            let turned = [dot(turn[0], start), dot(turn[1], start), dot(turn[2], start)];
            let scale = 1.0 / sqrt(dot(turned, turned));
            *point = [scale * turned[0], scale * turned[1], scale * turned[2]];
        }
        core::hint::black_box(&points);
    }
    guest_rt::println!("{:?}", points[255]);
}
