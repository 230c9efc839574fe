//! The `kemkit` command.

#![cfg_attr(not(windows), forbid(unsafe_code))]
#![cfg_attr(windows, deny(unsafe_code))]

mod address;
mod age;
mod algorithms;
mod arguments;
mod cert;
mod core_dumps;
mod encaps;
mod files;
mod group;
mod kat;
mod kex;
mod key_input;
mod key_list;
mod keys;
mod output;
mod password;
mod progress;
mod reference;
mod server;
mod signals;
#[cfg(test)]
mod snapshot;
mod speed;
mod tunnel;
mod usage;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::usage::{Usage, usage};

/// Post-quantum key establishment. The code has had no outside audit.
#[derive(Parser)]
#[command(name = "kemkit", version, after_help = "A file named - is stdin or stdout.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// List the algorithms, with their sizes and standing
    List(algorithms::List),
    /// Make a private key KEY and its public key KEY.pub
    Keygen(keys::Keygen),
    /// Write a private key in another form, or with another password
    Convert(keys::Convert),
    /// Write the public key of a private key or a certificate
    Pubkey(keys::Pubkey),
    /// Say what a key file holds, or whom an age file is for
    Inspect(keys::Inspect),
    /// Write a ciphertext for a public key, and print its secret
    Encaps(encaps::Encaps),
    /// Print the secret in a ciphertext
    Decaps(encaps::Decaps),
    /// Encrypt a file to any number of keys, in the age format
    Encrypt(age::Encrypt),
    /// Decrypt an age file
    Decrypt(age::Decrypt),
    /// Give age files new recipients, in place
    Rekey(age::Rekey),
    /// Store a team's keys, and print the one recipient that stands for them in age, rage and sops
    Team(age::team::Command),
    /// Time key exchanges over TCP
    Kex(kex::Kex),
    /// Put a TCP service behind post-quantum authentication and encryption
    Tunnel(Box<tunnel::Tunnel>),
    /// Make a certificate authority, and certificates for the tunnel's keys
    #[command(subcommand)]
    Cert(cert::Cert),
    /// Agree on a key in a group whose members change (research)
    #[command(subcommand)]
    Group(group::Command),
    /// Time each algorithm's operations
    Speed(speed::Speed),
    /// Answer known-answer requests: one JSON object per line on stdin and on stdout
    Kat,
    /// Print a script of shell completions
    Completions(reference::Completions),
    /// Print the man page, as roff
    Man,
}

fn run() -> anyhow::Result<()> {
    core_dumps::turn_off();
    signals::survive_file_size_limit();
    let command = match arguments::parse::<Cli>() {
        Ok(cli) => cli.command,
        // Help is a result, and clap would exit with success even if it could not be written.
        Err(help) => return Ok(help.print().map_err(output::StdoutError)?),
    };
    let backend = kemkit::backend()?;
    match command {
        Command::List(list) => list.run(),
        Command::Keygen(keygen) => keygen.run(),
        Command::Convert(convert) => convert.run(),
        Command::Pubkey(pubkey) => pubkey.run(),
        Command::Inspect(inspect) => inspect.run(),
        Command::Encaps(encaps) => encaps.run(),
        Command::Decaps(decaps) => decaps.run(),
        Command::Encrypt(encrypt) => encrypt.run(),
        Command::Decrypt(decrypt) => decrypt.run(),
        Command::Rekey(rekey) => rekey.run(),
        Command::Team(team) => team.run(),
        Command::Kex(kex) => kex.run(backend),
        Command::Tunnel(tunnel) => tunnel.run(),
        Command::Cert(cert) => cert.run(),
        Command::Group(group) => group.run(),
        Command::Speed(speed) => speed.run(backend),
        Command::Kat => kat::run(),
        Command::Completions(completions) => completions.run(Cli::command()),
        Command::Man => reference::man(Cli::command()),
    }
}

fn main() -> ExitCode {
    let Err(error) = run() else { return ExitCode::SUCCESS };
    let reader_left = error
        .downcast_ref::<output::StdoutError>()
        .is_some_and(|error| error.0.kind() == ErrorKind::BrokenPipe);
    if !reader_left {
        output::note(format_args!("error: {error:#}"));
    }
    ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
}
