//! The `xgkick` command.

mod asm;
mod build;
mod disasm;
mod files;
mod list;
mod run;
mod status;

use std::io::Write;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// A PlayStation 2 and its development kit
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(Box<run::Args>),
    /// Name the bundled demos
    List,
    Asm(asm::Args),
    Disasm(disasm::Args),
    Build(build::Args),
}

fn dispatch(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Run(args) => run::execute(*args),
        Command::List => list::execute(),
        Command::Asm(args) => asm::execute(args),
        Command::Disasm(args) => disasm::execute(args),
        Command::Build(args) => build::execute(args),
    }
}

fn main() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("warn"))
        .format(|out, record| writeln!(out, "xgkick: {}", record.args()))
        .init();
    dispatch(Arguments::parse().command).unwrap_or_else(|error| {
        _ = writeln!(std::io::stderr(), "xgkick: {error:#}");
        ExitCode::from(status::CANNOT)
    })
}
