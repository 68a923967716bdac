//! The `xgkick` command.

mod asm;
mod disasm;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// xgkick could not do the job: a bad file, say.
const CANNOT: u8 = 125;

/// A PlayStation 2 and its development kit
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    Asm(asm::Args),
    Disasm(disasm::Args),
}

fn dispatch(command: Option<Command>) -> anyhow::Result<ExitCode> {
    match command {
        Some(Command::Asm(args)) => asm::execute(args),
        Some(Command::Disasm(args)) => disasm::execute(args),
        None => Ok(ExitCode::SUCCESS),
    }
}

fn main() -> ExitCode {
    env_logger::init();
    dispatch(Arguments::parse().command).unwrap_or_else(|error| {
        eprintln!("xgkick: {error:#}");
        ExitCode::from(CANNOT)
    })
}
