//! The command as a user runs it, on whole programs.

mod debugger;
mod endings;
mod frames;
mod manual;
mod outputs;
mod probes;
mod runner;
mod workshop;
