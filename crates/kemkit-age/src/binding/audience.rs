//! The recipients that a caller lists, as keys or as text.

use kemkit::any::EncapsulationKey;

use super::{Failure, lines};
use crate::Recipients;
use crate::key_text::entries;
use crate::team::{TEAM_MAGIC, read_team};

/// Whom a file is to be for. Any recipient that cannot be used is an error, so nobody is left out.
#[derive(Default)]
pub struct Audience {
    pub(super) recipients: Recipients,
    /// The number of items that the caller has listed.
    count: usize,
}

impl Audience {
    /// Adds the next item, which is a key.
    pub fn add_key(&mut self, key: &EncapsulationKey) -> Result<(), Failure> {
        self.add(|recipients| Ok(recipients.add(key)?))
    }

    /// Adds the next item, which is an age recipient, a file of them, or a team's file.
    pub fn add_text(&mut self, bytes: &[u8]) -> Result<(), Failure> {
        self.add(|recipients| {
            let text = encoding_rs::UTF_8.decode(bytes).0;
            match text.starts_with(TEAM_MAGIC) {
                true => add_team(recipients, bytes),
                false => add_lines(recipients, &text),
            }
        })
    }

    /// The size in bytes of a file's header.
    pub fn header_len(&self) -> usize {
        self.recipients.header_len()
    }

    fn add(
        &mut self,
        add: impl FnOnce(&mut Recipients) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let index = self.count;
        self.count += 1;
        add(&mut self.recipients).map_err(|failure| failure.at(format_args!("recipients[{index}]")))
    }
}

fn add_team(recipients: &mut Recipients, file: &[u8]) -> Result<(), Failure> {
    let team = read_team(file).map_err(|error| Failure::Input(error.to_string()))?;
    if team.recipients().is_empty() {
        return Err(Failure::Input("the team has no member".into()));
    }
    Ok(team.members().iter().try_for_each(|member| recipients.add(&member.key))?)
}

fn add_lines(recipients: &mut Recipients, text: &str) -> Result<(), Failure> {
    lines::ensure_strings(text)?;
    entries(text).try_for_each(|(number, line)| {
        let added = lines::recipient(line).and_then(|key| recipients.add(&key));
        added.map_err(|error| Failure::from(error).at(format_args!("line {number}")))
    })
}
