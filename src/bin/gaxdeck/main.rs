//! The `gaxdeck` program: arguments and presentation for the library.

mod cli;

fn main() -> std::process::ExitCode {
    cli::main()
}
