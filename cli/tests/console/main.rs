//! The command as a user runs it, on whole programs.

mod checks;
mod debugger;
mod endings;
mod frames;
mod manual;
mod outputs;
mod probes;
mod profiler;
mod runner;
mod workshop;
