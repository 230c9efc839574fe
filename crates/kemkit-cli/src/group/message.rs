//! `group seal` and `group open`.
//!
//! Each changes the state and writes an output, which cannot be one step. `seal` saves first, so that
//! no key seals twice. `open` delivers first, so that no message is lost.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use kemkit_group::{Kind, MAX_ASSOCIATED_DATA_LEN, Message, Received};
use serde_json::json;

use super::failure::{self, Cause, Named};
use super::member::{self, describe, quote};
use super::state::State;
use super::{deliver, input, outputs};
use crate::files::{self, Access};
use crate::output;
use crate::usage::usage;

#[derive(Args)]
struct Streams {
    #[command(flatten)]
    state: State,
    /// The file to read
    #[arg(value_name = "IN", default_value = "-")]
    input: PathBuf,
    /// The file to write
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
    /// Replace an existing file
    #[arg(long)]
    force: bool,
}

impl Streams {
    fn check(&self) -> Result<()> {
        self.state.ensure_one_stdin([&self.input])?;
        outputs::ensure_apart(&[&self.output, &self.state.path])?;
        // The input itself may be replaced, since that happens only after it has been read.
        let input = files::is_stream(&self.output).then_some(&self.input);
        outputs::check(self.state.files().chain(input), &self.output, self.force)
    }
}

#[derive(Args)]
pub struct Seal {
    #[command(flatten)]
    streams: Streams,
    /// Text that is signed with the message, and that anyone can read
    #[arg(long, value_name = "TEXT")]
    associated_data: Option<OsString>,
}

impl Seal {
    pub fn run(self) -> Result<()> {
        let Streams { state, input, output, force } = &self.streams;
        let associated_data = self.associated_data.unwrap_or_default().into_encoded_bytes();
        if associated_data.len() > MAX_ASSOCIATED_DATA_LEN {
            return Err(usage(format!(
                "--associated-data takes at most {MAX_ASSOCIATED_DATA_LEN} bytes"
            )));
        }
        files::ensure_not_terminal(output)?;
        self.streams.check()?;
        // The other end of a pipe may need the lock, so the input is read without it.
        let text = input::read_text(input)?;
        let (mut file, mut group) = state.lock_group()?;
        let message = group.seal(&associated_data, &text).map_err(failure::with_way_out)?;
        // The output is opened before the state is saved, so that a mistake in its name uses up no key.
        files::write_with(output, Access::Anyone, *force, |sink| {
            file.replace(&group.save())?;
            drop(file);
            deliver::explain(output, deliver::write_all(sink, &message))
        })
    }
}

#[derive(Args)]
pub struct Open {
    #[command(flatten)]
    streams: Streams,
    /// Refuse a message that has any other associated data
    #[arg(long, value_name = "TEXT")]
    associated_data: Option<OsString>,
    /// Print JSON: the sender, the associated data and the text, or the name of the error. With -o,
    /// the text goes to that file instead
    #[arg(long)]
    json: bool,
}

impl Open {
    pub fn run(self) -> Result<()> {
        if self.json {
            // Not even an error may be printed into the state or the message.
            let Streams { state, input, .. } = &self.streams;
            files::check_output(state.files().chain([input]), "-".as_ref(), false)?;
        }
        self.open().inspect_err(|error| {
            if self.json {
                // The first failure is the one to report.
                let _ = output::json(json!({"error": failure::to_json(error)}));
            }
        })
    }

    fn open(&self) -> Result<()> {
        let Streams { state, input, .. } = &self.streams;
        self.streams.check()?;
        let failure = || format!("cannot open {}", files::name(input));
        let message = input::read(input, &[Kind::Message])?;
        self.check_associated_data(&message).with_context(failure)?;

        // The lock is held until the end, so that two commands cannot both deliver one message.
        let (mut file, mut group) = state.lock_group()?;
        let received = group.open(&message).with_context(failure)?;
        drop(message);
        self.deliver(&received).named(Cause::CannotWrite)?;
        file.replace(&group.save()).map_err(|error| {
            Cause::NotMarkedRead.error(format_args!(
                "{error:#}; the text was delivered, but the message is not marked as read, and would open again"
            ))
        })
    }

    /// The header is not verified yet, but the message opens only if its sender signed it.
    fn check_associated_data(&self, message: &[u8]) -> Result<()> {
        let message = Message::from_bytes(message)?;
        match self.associated_data.as_ref().map(|text| text.as_encoded_bytes()) {
            Some(expected) if expected != message.associated_data() => {
                let (found, expected) = (quote(message.associated_data()), quote(expected));
                Err(Cause::WrongAssociatedData
                    .error(format_args!("its associated data is {found}, not {expected}")))
            }
            _ => Ok(()),
        }
    }

    fn deliver(&self, received: &Received) -> Result<()> {
        let Streams { output, force, .. } = &self.streams;
        let Received { sender, has_replaced_key, epoch, associated_data, text, .. } = received;
        if !self.json {
            // The sender comes first, so that on a terminal no text can pose as that line.
            output::note(format_args!("message of epoch {epoch} from {}", describe(sender)));
            if *has_replaced_key {
                output::note(
                    "warning: the sender has replaced that signing key since; if it was stolen, the thief may have written this",
                );
            }
            if !associated_data.is_empty() {
                output::note(format_args!("associated data: {}", quote(associated_data)));
            }
            return deliver::text(output, text, *force);
        }
        let is_in_json = files::is_stdout(output);
        if !is_in_json {
            deliver::text(output, text, *force)?;
        }
        let mut json = json!({
            "sender": member::to_json(sender),
            "has_replaced_key": has_replaced_key,
            "epoch": epoch,
        });
        member::set_bytes(&mut json, "associated_data", Some(associated_data));
        member::set_bytes(&mut json, "text", is_in_json.then_some(text));
        json["error"] = ().into();
        deliver::json(json)
    }
}
