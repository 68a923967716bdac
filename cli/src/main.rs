//! The `xgkick` command. Each subcommand's module declares its arguments, calls the crates in `tools/`, and prints.

mod asm;
mod build;
mod calibrate;
mod capture;
mod completions;
mod dap;
mod debug;
mod disasm;
mod drop_in;
mod list;
mod lsp;
mod new;
mod pack;
mod profile;
mod provider;
mod run;
mod run_args;
mod test;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use xgkick_io::{environment, interrupt, status, terminal};
use xgkick_run::microprogram::BadSource;

/// A PlayStation 2 and its development kit
#[derive(Parser)]
#[command(
    version,
    after_help = "Examples:
  xgkick run gears            # a bundled demo; `xgkick list` names the others
  xgkick run game.elf
  xgkick new game --lang c    # a project to start from
  xgkick help test            # a command's options and examples"
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(Box<run::Args>),
    List(list::Args),
    Asm(asm::Args),
    Disasm(disasm::Args),
    Vcl(drop_in::VclArgs),
    DvpAs(drop_in::DvpAsArgs),
    New(new::Args),
    Build(build::Args),
    Sdk(build::sdk::Args),
    Pack(pack::Args),
    Debug(Box<debug::Args>),
    Profile(Box<profile::Args>),
    Capture(Box<capture::Args>),
    Test(Box<test::Args>),
    Calibrate(calibrate::Args),
    Lsp(lsp::Args),
    Dap(dap::Args),
    Completions(completions::Args),
}

fn dispatch(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Run(args) => run::execute(*args),
        Command::List(args) => list::execute(args),
        Command::Debug(args) => debug::execute(*args),
        Command::Profile(args) => profile::execute(*args),
        Command::Capture(args) => capture::execute(*args),
        Command::Test(args) => test::execute(*args),
        Command::Asm(args) => asm::execute(args),
        Command::Disasm(args) => disasm::execute(args),
        Command::Vcl(args) => drop_in::vcl(args),
        Command::DvpAs(args) => drop_in::dvp_as(args),
        Command::New(args) => new::execute(args),
        Command::Build(args) => build::execute(args),
        Command::Sdk(args) => build::sdk::execute(args),
        Command::Pack(args) => pack::execute(args),
        Command::Calibrate(args) => calibrate::execute(args),
        Command::Lsp(args) => lsp::execute(args),
        Command::Dap(args) => dap::execute(args),
        Command::Completions(args) => completions::execute(args, Arguments::command()),
    }
}

/// Reads the arguments, or ends the process with a message.
fn arguments() -> Arguments {
    // Windows' shells leave it to the program to expand `*.c`.
    let arguments = build::set_flags_apart(drop_in::with_command(wild::args_os().collect()));
    Arguments::try_parse_from(&arguments).unwrap_or_else(|error| {
        // The message quotes the arguments, so it is made from printable ones.
        let printable = arguments.into_iter().map(|argument| match argument.to_str() {
            Some(text) => terminal::printable(text).into(),
            None => argument,
        });
        Arguments::try_parse_from(printable).err().unwrap_or(error).exit()
    })
}

fn main() -> ExitCode {
    guest_build::serve_as_rustc_wrapper();
    let filter = environment::variable("RUST_LOG").unwrap_or("warn".into());
    env_logger::Builder::new()
        .parse_filters(&filter.to_string_lossy())
        .format(|out, record| {
            terminal::clear_status();
            writeln!(out, "xgkick: {}", terminal::printable(&record.args().to_string()))
        })
        .init();
    dispatch(arguments().command).unwrap_or_else(|error| {
        terminal::say(&format!("{error:#}"));
        ExitCode::from(if error.is::<BadSource>() {
            status::FAULT
        } else if error.is::<interrupt::Interrupted>() {
            status::INTERRUPTED
        } else {
            status::CANNOT
        })
    })
}
