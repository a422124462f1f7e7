//! The `gaxdeck` program: arguments and presentation for the library.

mod cli;
mod tui;

fn main() -> std::process::ExitCode {
    cli::main()
}
