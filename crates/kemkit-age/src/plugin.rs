//! The plugin's side of age's plugin protocol (C2SP, age-plugin).

use std::collections::BTreeMap;
use std::io::{self, Stdin, Stdout};

use age_core::format::Stanza;
use age_core::plugin::{BidirSend, Connection, IDENTITY_V1, RECIPIENT_V1};
use age_core::secrecy::ExposeSecret;
use zeroize::Zeroizing;

use crate::{Error, parse_identity, stanza};

type Replies<'a> = BidirSend<'a, Stdin, Stdout>;

/// Answers an age client on stdin and stdout. `state_machine` is the value of `--age-plugin`.
///
/// It only decrypts: Go's age starts a plugin for each recipient, so they could not share a stanza.
pub fn run_plugin(state_machine: &str) -> io::Result<()> {
    if ![IDENTITY_V1, RECIPIENT_V1].contains(&state_machine) {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "unknown state machine"));
    }
    let mut client = Connection::accept();
    let (identities, stanzas, _, _) = client.unidir_receive(
        ("add-identity", identity),
        ("recipient-stanza", stanza_of_file),
        (None, |_| Ok(())),
        (None, |_| Ok(())),
    )?;
    client.bidir_send(|mut replies| match (identities, stanzas) {
        _ if state_machine == RECIPIENT_V1 => {
            let cause = "age-plugin-kemkit only decrypts; encrypt with `kemkit encrypt`";
            refuse(&mut replies, &["internal"], cause)
        }
        (Ok(identities), Ok(stanzas)) => unwrap_file_keys(&mut replies, &identities, stanzas),
        _ => refuse(&mut replies, &["internal"], "the client sent a malformed command"),
    })
}

fn identity(mut command: Stanza) -> Result<Zeroizing<String>, ()> {
    command.args.pop().map(Zeroizing::new).filter(|_| command.args.is_empty()).ok_or(())
}

fn stanza_of_file(command: Stanza) -> Result<(usize, Stanza), ()> {
    let mut args = command.args.into_iter();
    let (file, tag) = args.next().zip(args.next()).ok_or(())?;
    Ok((file.parse().or(Err(()))?, Stanza { tag, args: args.collect(), body: command.body }))
}

/// What the client answers changes nothing.
fn refuse(replies: &mut Replies<'_>, subject: &[&str], cause: &str) -> io::Result<()> {
    replies.send("error", subject, cause.as_bytes()).map(drop)
}

fn unwrap_file_keys(
    replies: &mut Replies<'_>,
    identities: &[Zeroizing<String>],
    stanzas: Vec<(usize, Stanza)>,
) -> io::Result<()> {
    let mut keys = Vec::new();
    for (index, identity) in identities.iter().enumerate() {
        match parse_identity(identity) {
            Ok(key) => keys.push(key),
            Err(error) => {
                return refuse(replies, &["identity", &index.to_string()], &error.to_string());
            }
        }
    }
    let mut files = BTreeMap::<_, Vec<_>>::new();
    for (file, stanza) in stanzas {
        files.entry(file).or_default().push(stanza);
    }
    for (file, stanzas) in files {
        let outcome = stanzas.iter().enumerate().find_map(|(index, stanza)| {
            Some((index.to_string(), keys.iter().find_map(|key| stanza::unwrap(stanza, key))?))
        });
        let file = file.to_string();
        match outcome {
            Some((_, Ok(key))) => _ = replies.send("file-key", &[&file], key.expose_secret())?,
            Some((index, Err(stanza::Damaged))) => {
                refuse(replies, &["stanza", &file, &index], &Error::DamagedHeader.to_string())?;
            }
            None => {}
        }
    }
    Ok(())
}
