//! The `sketchless` program. `cli`, `http` and `bench` parse, call the crates below them, and print.

mod bench;
mod cli;
mod http;
mod web_files;

use std::process::ExitCode;

fn main() -> ExitCode {
    // Burn loads a saved optimizer onto its default device, which in a GPU build is a GPU that
    // may be absent or broken. This variable is the only way to make that default the CPU.
    // SAFETY: no other thread exists yet.
    #[expect(unsafe_code)]
    unsafe {
        std::env::set_var("BURN_DEVICE", "flex");
    }
    cli::run()
}
