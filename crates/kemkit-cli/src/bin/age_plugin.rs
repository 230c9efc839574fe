//! `age-plugin-kemkit`.

#![forbid(unsafe_code)]

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

/// Lets age and rage open files that `kemkit encrypt` made for an mKEM key. They start it themselves.
#[derive(Parser)]
#[command(
    name = "age-plugin-kemkit",
    version,
    arg_required_else_help = true,
    after_help = "Put it on the PATH, and then:\n  kemkit convert KEY --form age -o IDENTITY\n  age -d -i IDENTITY FILE"
)]
struct Cli {
    /// The state machine to run
    #[arg(long, value_name = "NAME")]
    age_plugin: String,
}

fn main() -> ExitCode {
    let Err(error) = kemkit_age::run_plugin(&Cli::parse().age_plugin) else {
        return ExitCode::SUCCESS;
    };
    let _ = writeln!(std::io::stderr(), "age-plugin-kemkit: {}", error.to_string().escape_debug());
    ExitCode::FAILURE
}
