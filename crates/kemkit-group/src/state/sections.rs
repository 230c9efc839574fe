//! The optional sections of a version 2 state.
//!
//! A section that would hold its default is left out. So a new type of section can be added without a
//! new version, and the states that were saved before it still load.

use kemkit_wire::Writer;

use crate::Error;
use crate::format::Reader;
use crate::limits::{MAX_PENDING, MAX_REMEMBERED};
use crate::removals::Removals;
use crate::shape::LeafIndex;

const PENDING_REMOVALS: u8 = 1;
const LOST_UNKNOWN: u8 = 2;
const REMOVED_FINGERPRINTS: u8 = 3;
const UNRECOGNIZED_COMMITS: u8 = 4;

pub fn write(removals: &Removals, out: &mut Vec<u8>) {
    let leaves = removals.pending.iter().flat_map(|leaf| leaf.0.to_be_bytes());
    let mut sections: Vec<(u8, Vec<u8>)> = vec![
        (PENDING_REMOVALS, leaves.collect()),
        (LOST_UNKNOWN, Vec::from_iter(removals.has_lost_unknown.then_some(1))),
        (REMOVED_FINGERPRINTS, removals.remembered.iter().flatten().copied().collect()),
        (UNRECOGNIZED_COMMITS, removals.unrecognized.concat()),
    ];
    sections.retain(|(_, body)| !body.is_empty());
    out.push(sections.len() as u8);
    for (code, body) in sections {
        out.push(code);
        out.vector::<4>(&body);
    }
}

/// Accepts only what [`write`] would write, so that a state has one encoding.
pub fn read(input: &mut Reader) -> Result<Removals, Error> {
    let (mut removals, mut last_code) = (Removals::default(), 0);
    for _ in 0..input.number::<1>()? {
        let [code] = *input.array()?;
        let body = input.vector::<4>()?.rest();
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
                rest.is_empty() && seals.len() <= MAX_PENDING
            }
            _ => return Err(Error::UnknownSection { code }),
        };
        if !is_valid {
            return Err(input.malformed());
        }
        last_code = code;
    }
    Ok(removals)
}
