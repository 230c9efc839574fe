//! The command line's definition, against its snapshot in `api/`.

use std::fmt::Write;

use clap::{Arg, ArgAction, Command, CommandFactory};

fn name(argument: &Arg) -> String {
    let short = argument.get_short().map(|short| format!("-{short}, ")).unwrap_or_default();
    match argument.get_index() {
        Some(index) => format!("#{index} {argument}"),
        None => format!("{short}{argument}"),
    }
}

/// A line for the command, and one for each argument, so that a later version only adds lines.
fn describe(command: &Command, text: &mut String) -> std::fmt::Result {
    let path = command.get_bin_name().unwrap_or(command.get_name());
    writeln!(text, "{path}")?;
    for argument in command.get_arguments().filter(|argument| argument.get_id() != "help") {
        let head = format!("{path} {}", name(argument));
        let required = if argument.is_required_set() { " required" } else { "" };
        let repeats = matches!(argument.get_action(), ArgAction::Append);
        writeln!(text, "{head}{required}{}", if repeats { " repeatable" } else { "" })?;
        if argument.get_action().takes_values() {
            for value in argument.get_possible_values() {
                writeln!(text, "{head} takes {}", value.get_name())?;
            }
            for value in argument.get_default_values() {
                writeln!(text, "{head} defaults to {value:?}")?;
            }
        }
        for other in command.get_arg_conflicts_with(argument) {
            writeln!(text, "{head} conflicts with {other}")?;
        }
    }
    command.get_subcommands().try_for_each(|command| describe(command, text))
}

#[test]
fn the_command_line_is_as_in_its_snapshot() {
    let (mut command, mut text) =
        (crate::Cli::command().disable_help_subcommand(true), String::new());
    command.build();
    describe(&command, &mut text).unwrap();

    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../api/kemkit-cli.txt");
    if std::env::var_os("KEMKIT_UPDATE_SNAPSHOT").is_some_and(|value| value == "1") {
        std::fs::write(path, &text).unwrap();
    }
    let snapshot = std::fs::read_to_string(path).unwrap();
    let only_in = |one: &str, other: &str| {
        let lines = one.lines().filter(|line| other.lines().all(|known| known != *line));
        Vec::from_iter(lines).join("\n")
    };
    assert!(
        text.lines().eq(snapshot.lines()),
        "gone:\n{}\nnew:\n{}\nIf the command line has only grown, set KEMKIT_UPDATE_SNAPSHOT=1.",
        only_in(&snapshot, &text),
        only_in(&text, &snapshot),
    );
}
