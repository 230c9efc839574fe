//! `age-plugin-kemkit`.

#![forbid(unsafe_code)]

#[path = "../arguments.rs"]
mod arguments;
#[path = "../core_dumps.rs"]
mod core_dumps;
#[path = "../files/standard.rs"]
mod standard;
#[path = "../age/team_store.rs"]
mod team_store;

use std::io::{self, Write, stderr};
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use kemkit_age::internal::{identity_v1, recipient_v1};

use crate::team_store::Store;

/// Lets age, rage and sops encrypt to mKEM keys and to teams, and decrypt. They start it themselves.
#[derive(Parser)]
#[command(
    name = "age-plugin-kemkit",
    version,
    arg_required_else_help = true,
    after_help = "Put it on the PATH, and then:\n  age -r \"$(kemkit team LIST)\" -o FILE PLAIN\n  kemkit convert KEY --form age -o IDENTITY\n  age -d -i IDENTITY FILE"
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
    let Err(error) = run(cli.age_plugin) else { return ExitCode::SUCCESS };
    let _ = writeln!(stderr(), "age-plugin-kemkit: {error}");
    ExitCode::FAILURE
}

fn run(state_machine: StateMachine) -> io::Result<()> {
    let (input, output) = (standard::input()?, standard::output()?);
    match state_machine {
        StateMachine::IdentityV1 => identity_v1(input, output),
        StateMachine::RecipientV1 => recipient_v1(input, output, &|id| {
            let found = Store::locate().and_then(|store| store.find(id));
            found.map(|(team, _)| team).map_err(|error| format!("{error:#}"))
        }),
    }
}
