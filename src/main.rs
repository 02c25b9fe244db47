//! The `v8prof` command.

mod cli;

fn main() -> std::process::ExitCode {
    cli::run().unwrap_or_else(|error| cli::exit::report(&error))
}
