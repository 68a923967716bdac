//! Assembles the microprograms of the demos and the probes.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    for (source, binary) in [("demos/twist.vcl", "twist.bin"), ("probes/work_vu1.vcl", "work_vu1.bin")] {
        println!("cargo::rerun-if-changed={source}");
        let assembly = vu_asm::assemble_file(source, &vu_asm::Options::default())?;
        fs::write(out.join(binary), assembly.bytes())?;
    }
    Ok(())
}
