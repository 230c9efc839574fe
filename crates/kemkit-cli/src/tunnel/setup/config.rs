//! The `--config` file. Each table is turned into flags for the command line's own parser, so that the
//! two cannot differ in a name, a default or a check.

use std::fmt::Display;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Error, Result, anyhow, ensure};
use clap::{Arg, ArgAction, Args, Command};
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use super::flags::{Flags, TunnelFlags};
use crate::files;

pub const MAX_LEN: usize = 1 << 20;
const ENDS: [&str; 2] = ["serve", "connect"];

type Entry<'a> = (&'a Spanned<DeString<'a>>, &'a Spanned<DeValue<'a>>);

pub fn parse(path: &Path, bytes: &[u8]) -> Result<Flags> {
    let read = || {
        ensure!(bytes.len() <= MAX_LEN, "it is over 1 MiB: too large for settings");
        let bytes = files::decode(bytes)?;
        Document(str::from_utf8(&bytes).context("it is not UTF-8 text")?).flags()
    };
    let mut flags = read().with_context(|| files::name(path))?;
    flags.relative_to(path.parent().filter(|_| !files::is_stream(path)).unwrap_or(Path::new("")));
    Ok(flags)
}

struct Document<'a>(&'a str);

impl Document<'_> {
    fn error(&self, span: Range<usize>, message: impl Display) -> Error {
        let line = self.0.bytes().take(span.start).filter(|&byte| byte == b'\n').count() + 1;
        anyhow!("line {line}: {message}")
    }

    fn flags(&self) -> Result<Flags> {
        // The parser's own display would quote the line, and the file may be a private key.
        let top = DeTable::parse(self.0)
            .map_err(|error| self.error(error.span().unwrap_or_default(), error.message()))?;
        let (ends, rest): (Vec<Entry>, _) =
            top.get_ref().iter().partition(|(key, _)| ENDS.contains(&&**key.get_ref()));
        let hint = "; a tunnel's keys go under [serve.NAME] or [connect.NAME]";
        let mut flags = Flags { process: self.parse(&rest, 0..0, hint)?, tunnels: Vec::new() };

        for (end, tunnels) in ends {
            let no_name =
                || self.error(end.span(), format!("expected [{end}.NAME], for each tunnel"));
            for (name, table) in tunnels.get_ref().as_table().ok_or_else(no_name)? {
                let entries = Vec::from_iter(table.get_ref().as_table().ok_or_else(no_name)?);
                self.check_name(name, &flags)?;
                let hint = "; the keys of the process go before the first table";
                let tunnel = match &**end.get_ref() {
                    "serve" => TunnelFlags::Serve(self.parse(&entries, name.span(), hint)?),
                    _ => TunnelFlags::Connect(self.parse(&entries, name.span(), hint)?),
                };
                flags.tunnels.push((Some(name.to_string()), tunnel));
            }
        }
        ensure!(!flags.tunnels.is_empty(), "it has no [serve.NAME] or [connect.NAME]");
        Ok(flags)
    }

    fn check_name(&self, name: &Spanned<DeString>, earlier: &Flags) -> Result<()> {
        let text = &**name.get_ref();
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
        if !(1..=64).contains(&text.len()) || !text.bytes().all(is_allowed) {
            return Err(
                self.error(name.span(), "a tunnel's name has 1 to 64 letters, digits, - or _")
            );
        }
        match earlier.tunnels.iter().any(|(other, _)| other.as_deref() == Some(text)) {
            true => Err(self.error(name.span(), format!("two tunnels are named {text}"))),
            false => Ok(()),
        }
    }

    /// Reads the `entries` of the table at `header` as the flags of `T`.
    fn parse<T: Args>(&self, entries: &[Entry], header: Range<usize>, hint: &str) -> Result<T> {
        let command = T::augment_args(Command::new("").no_binary_name(true));
        let mut arguments = Vec::new();
        for (key, value) in entries {
            let flag = command.get_arguments().find(|flag| flag.get_long() == Some(key.get_ref()));
            let Some(flag) = flag else {
                let known = Vec::from_iter(command.get_arguments().filter_map(Arg::get_long));
                let message = format!("unknown key `{key}`; expected {}{hint}", known.join(", "));
                return Err(self.error(key.span(), message));
            };
            let values = to_arguments(flag, key.get_ref(), value.get_ref());
            arguments.extend(values.map_err(|it| self.error(key.span(), format!("`{key}` {it}")))?);
        }
        let matches = command.try_get_matches_from(arguments);
        matches.and_then(|matches| T::from_arg_matches(&matches)).map_err(|error| {
            // What follows the first paragraph is advice for a command line.
            let text = error.render().to_string();
            let cause = text.trim_start_matches("error:").split("\n\n").next().unwrap_or_default();
            let cause = Vec::from_iter(cause.split_whitespace()).join(" ");
            let culprit = entries.iter().find(|(key, _)| cause.contains(&format!("'--{key} ")));
            self.error(culprit.map_or(header, |(key, _)| key.span()), cause)
        })
    }
}

fn to_arguments(flag: &Arg, key: &str, value: &DeValue) -> Result<Vec<String>, &'static str> {
    let argument = |value: &DeValue| match value {
        DeValue::String(text) => Ok(format!("--{key}={text}")),
        DeValue::Integer(number) => Ok(format!("--{key}={number}")),
        _ => Err("takes a string or a whole number"),
    };
    match (flag.get_action(), value) {
        (ArgAction::SetTrue, &DeValue::Boolean(is_set)) => {
            Ok(Vec::from_iter(is_set.then(|| format!("--{key}"))))
        }
        (ArgAction::SetTrue, _) => Err("takes true or false"),
        // An empty `allow-name` or `kem` reads as "none", and would mean "all".
        (ArgAction::Append, DeValue::Array(list)) if list.is_empty() => {
            Err("is an empty list; give a value, or leave the key out")
        }
        (ArgAction::Append, DeValue::Array(list)) => {
            list.iter().map(|item| argument(item.get_ref())).collect()
        }
        (_, DeValue::Array(_)) => Err("takes one value, not a list"),
        _ => argument(value).map(|argument| vec![argument]),
    }
}
