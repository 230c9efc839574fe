//! A group chat, with a relay that holds no secret. Run each of these in a terminal of its own, as
//! `cargo run -p kemkit-group --example chat -- ARGUMENTS`:
//!
//! ```text
//! relay
//! create alice           shows Alice's fingerprint
//! join bob FINGERPRINT   takes Alice's and shows Bob's, which she types after /add
//! ```
//!
//! `docs/group.md` has four rules for a delivery service. Search for "Rule" to see where `relay.rs` and
//! `member.rs` keep each.
//!
//! An application needs more than this:
//!
//! - **The relay does not ask who connects**, and its connections are plain TCP. Whoever reaches it can
//!   read no text and pose as no member, but can see who talks, take a package, and fill or empty a
//!   mailbox. Authenticate each request's mailbox, and limit connections and storage.
//! - **The people carry the fingerprints**, over a channel that they trust. The relay is not one.
//! - The relay serves one group, from memory, so the group ends when the relay does. Store
//!   `DeliveryService::save` and the mailboxes in one transaction, before each reply.
//! - A member can sign a commit that the others cannot apply, and they then stop.
//!   `DeliveryService::rewind` is the way out.
//! - Members poll, and save their whole state, unencrypted, after each piece of mail.

mod member;
mod relay;
mod store;
#[cfg(test)]
mod tests;
mod wire;

use std::net::TcpListener;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::{env, io, thread};

use member::{Client, Member, POLL, escape, parse_fingerprint};
use store::Store;
use wire::Result;

const USAGE: &str = "\
usage: chat relay                  pass one group's mail
       chat create NAME            start the group
       chat join NAME FINGERPRINT  wait to be added by the member with this fingerprint
       chat resume NAME            come back, and catch up

The relay's address is $CHAT_RELAY, or 127.0.0.1:7878. A member's state is in ./NAME.chat.
Type text, /add FINGERPRINT, /remove NAME, /update, /members or /leave. Ctrl-D goes offline.";

fn main() -> ExitCode {
    let arguments = Vec::from_iter(env::args().skip(1));
    let relay = env::var("CHAT_RELAY").unwrap_or_else(|_| "127.0.0.1:7878".into());
    let client = |name: &str| -> Result<_> {
        let store = Store::open(PathBuf::from(format!("{name}.chat")))?;
        Ok(Client { relay: relay.clone(), store, screen: Box::new(io::stdout()) })
    };
    let result = match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["relay"] => serve(&relay),
        ["create", name] => client(name).and_then(|it| Member::create(it, name)).and_then(chat),
        ["join", name, inviter] => {
            client(name).and_then(|it| join(it, name, inviter)).and_then(chat)
        }
        ["resume", name] => client(name).and_then(Member::resume).and_then(chat),
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("chat: {}", escape(&error.to_string()));
            ExitCode::FAILURE
        }
    }
}

fn serve(address: &str) -> Result<()> {
    let listener = TcpListener::bind(address)?;
    println!("listening on {}", listener.local_addr()?);
    relay::serve(&listener, &Default::default());
    Ok(())
}

fn join(mut client: Client, name: &str, inviter: &str) -> Result<Member> {
    let inviter = parse_fingerprint(inviter)?;
    let candidate = client.publish(name)?;
    Member::join(client, candidate, inviter)
}

/// Takes turns between the mail and the keyboard, until the input ends.
fn chat(mut member: Member) -> Result<()> {
    let (keyboard, typed) = mpsc::channel();
    thread::spawn(move || io::stdin().lines().try_for_each(|line| keyboard.send(line)));
    loop {
        member.catch_up()?;
        match typed.recv_timeout(POLL) {
            Ok(line) => member.perform(&line?)?,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        }
    }
}
