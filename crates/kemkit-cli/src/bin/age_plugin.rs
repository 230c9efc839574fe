//! `age-plugin-kemkit`.

#![forbid(unsafe_code)]

#[path = "../arguments.rs"]
mod arguments;
#[path = "../core_dumps.rs"]
mod core_dumps;

use std::io::{Write, stderr, stdin, stdout};
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use kemkit_age::internal::{identity_v1, recipient_v1};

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
    age_plugin: StateMachine,
}

#[derive(Clone, ValueEnum)]
enum StateMachine {
    IdentityV1,
    RecipientV1,
}

fn main() -> ExitCode {
    core_dumps::turn_off();
    let cli = arguments::parse::<Cli>().unwrap_or_else(|help| help.exit());
    let result = match cli.age_plugin {
        StateMachine::IdentityV1 => identity_v1(stdin(), stdout()),
        StateMachine::RecipientV1 => recipient_v1(stdin(), stdout()),
    };
    let Err(error) = result else { return ExitCode::SUCCESS };
    let _ = writeln!(stderr(), "age-plugin-kemkit: {error}");
    ExitCode::FAILURE
}
