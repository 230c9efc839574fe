//! The optional sections of a version 2 state.
//!
//! A section that would hold its default is left out. So a new type of section can be added without a
//! new version, and the states that were saved before it still load.

use kemkit_wire::Writer;

use crate::format::Reader;
use crate::limits::{MAX_PENDING_COMMITS, MAX_REMEMBERED};
use crate::message::{LateEpochs, MessageKeys};
use crate::removals::Removals;
use crate::secret::Secret;
use crate::shape::LeafIndex;
use crate::{Error, Group};

const PENDING_REMOVALS: u8 = 1;
const LOST_UNKNOWN: u8 = 2;
const REMOVED_FINGERPRINTS: u8 = 3;
const UNRECOGNIZED_COMMITS: u8 = 4;
const MESSAGE_KEYS: u8 = 5;
const LATE_EPOCHS: u8 = 6;

/// The sections as they were read. The secrets of the last two are at the end of the state.
#[derive(Default)]
pub struct Sections<'a> {
    pub removals: Removals,
    message_keys: Option<Reader<'a>>,
    late_epochs: Option<Reader<'a>>,
}

impl Sections<'_> {
    pub fn message_keys(&self, secrets: &mut Reader) -> Result<Option<MessageKeys>, Error> {
        let Some(mut input) = self.message_keys else { return Ok(None) };
        let keys = MessageKeys::read(&mut input, secrets)?;
        input.end().map(|()| Some(keys))
    }

    pub fn late_epochs(&self, secrets: &mut Reader) -> Result<LateEpochs, Error> {
        self.late_epochs.map_or(Ok(LateEpochs::default()), |input| LateEpochs::read(input, secrets))
    }
}

/// Appends the sections to `out`, and lists their secrets in `secrets`.
pub fn write<'a>(group: &'a Group, out: &mut Vec<u8>, secrets: &mut Vec<&'a Secret>) {
    let (removals, mut message_keys, mut late_epochs) = (&group.removals, Vec::new(), Vec::new());
    if let Some(keys) = &group.epoch.messages {
        keys.write(&mut message_keys, secrets);
    }
    group.late.write(&mut late_epochs, secrets);
    let leaves = removals.pending.iter().flat_map(|leaf| leaf.0.to_be_bytes());
    let mut sections: Vec<(u8, Vec<u8>)> = vec![
        (PENDING_REMOVALS, leaves.collect()),
        (LOST_UNKNOWN, Vec::from_iter(removals.has_lost_unknown.then_some(1))),
        (REMOVED_FINGERPRINTS, removals.remembered.iter().flatten().copied().collect()),
        (UNRECOGNIZED_COMMITS, removals.unrecognized.concat()),
        (MESSAGE_KEYS, message_keys),
        (LATE_EPOCHS, late_epochs),
    ];
    sections.retain(|(_, body)| !body.is_empty());
    out.push(sections.len() as u8);
    for (code, body) in sections {
        out.push(code);
        out.vector::<4>(&body);
    }
}

/// Accepts only what [`write`] would write, so that a state has one encoding.
pub fn read<'a>(input: &mut Reader<'a>) -> Result<Sections<'a>, Error> {
    let (mut sections, mut last_code) = (Sections::default(), 0);
    let Sections { removals, message_keys, late_epochs } = &mut sections;
    for _ in 0..input.number::<1>()? {
        let [code] = *input.array()?;
        let section = input.vector::<4>()?;
        let body = section.rest();
        let is_valid = match code {
            _ if code <= last_code || body.is_empty() => false,
            PENDING_REMOVALS => {
                let (leaves, rest) = body.as_chunks();
                removals.pending =
                    leaves.iter().map(|&leaf| LeafIndex(u32::from_be_bytes(leaf))).collect();
                rest.is_empty() && leaves.is_sorted_by(|a, b| a < b)
            }
            LOST_UNKNOWN => {
                removals.has_lost_unknown = true;
                body == [1]
            }
            REMOVED_FINGERPRINTS => {
                let (fingerprints, rest) = body.as_chunks();
                removals.remember(fingerprints.iter().copied());
                rest.is_empty() && fingerprints.len() <= MAX_REMEMBERED
            }
            UNRECOGNIZED_COMMITS => {
                let (seals, rest) = body.as_chunks();
                removals.unrecognized = seals.to_vec();
                rest.is_empty() && seals.len() <= MAX_PENDING_COMMITS
            }
            MESSAGE_KEYS => message_keys.replace(section).is_none(),
            LATE_EPOCHS => late_epochs.replace(section).is_none(),
            _ => return Err(Error::UnknownSection { code }),
        };
        if !is_valid {
            return Err(input.malformed());
        }
        last_code = code;
    }
    Ok(sections)
}
