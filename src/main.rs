//! The `gaxdeck` program.

fn main() -> std::process::ExitCode {
    gaxdeck::main()
}
