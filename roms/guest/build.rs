//! Assembles the demos' own microprograms.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    println!("cargo::rerun-if-changed=demos/twist.vcl");
    let assembly = vu_asm::assemble_file("demos/twist.vcl", &vu_asm::Options::default())?;
    Ok(fs::write(out.join("twist.bin"), assembly.bytes())?)
}
