//! The keys and the passphrase with which a caller opens a file.

use kemkit::any::DecapsulationKey;
use zeroize::Zeroizing;

use super::{Failure, lines};
use crate::Error;
use crate::classical::ClassicalKey;
use crate::header::Header;
use crate::key_text::{self, Identity, entries};
use crate::payload::PayloadKey;
use crate::plugin::MAX_IDENTITIES;
use crate::strings::ensure_usable;

/// A message names no more unusable lines than this.
const MAX_NAMED: usize = 5;

/// What may open a file. An identity file is often shared with other age programs, so a line that
/// cannot be used does not spoil the others. It is named if nothing opens the file.
#[derive(Default)]
pub struct Keyring {
    keys: Vec<DecapsulationKey>,
    classical: Vec<ClassicalKey>,
    passphrase: Option<Zeroizing<Vec<u8>>>,
    /// Why each unusable line is so.
    unusable: Vec<String>,
    /// The number of items that the caller has listed.
    count: usize,
}

impl Keyring {
    /// Adds the next item, which is a key.
    pub fn add_key(&mut self, key: &DecapsulationKey) -> Result<(), Failure> {
        let place = self.next_place();
        ensure_usable(key.algorithm()).map_err(|error| Failure::from(error).at(place))?;
        self.keys.push(key.clone());
        Ok(())
    }

    /// Adds the next item, which is an age identity or a file of them.
    pub fn add_text(&mut self, bytes: &[u8]) -> Result<(), Failure> {
        let place = self.next_place();
        let text =
            lines::identities_text(bytes).map_err(|error| Failure::from(error).at(&place))?;
        if entries(&text).nth(MAX_IDENTITIES).is_some() {
            return Err(Failure::Input(format!("{place}: it holds over {MAX_IDENTITIES} keys")));
        }
        for (number, line) in entries(&text) {
            match key_text::identity(line) {
                Ok(Identity::PostQuantum(key)) => self.keys.push(key),
                Ok(Identity::Classical(key)) => self.classical.push(key),
                Err(error) => self.unusable.push(format!("{place}: line {number}: {error}")),
            }
        }
        Ok(())
    }

    /// Lets a file that is under this passphrase be opened too.
    pub fn set_passphrase(&mut self, passphrase: &[u8]) {
        self.passphrase = Some(passphrase.to_vec().into());
    }

    fn next_place(&mut self) -> String {
        self.count += 1;
        format!("identities[{}]", self.count - 1)
    }

    fn has_keys(&self) -> bool {
        !(self.keys.is_empty() && self.classical.is_empty())
    }

    fn causes(&self) -> String {
        let named = self.unusable[..self.unusable.len().min(MAX_NAMED)].join("; and ");
        match self.unusable.len().saturating_sub(MAX_NAMED) {
            0 => named,
            more => format!("{named}; and {more} more"),
        }
    }

    /// Fails if no file at all could be opened.
    pub(super) fn ensure_some(&self) -> Result<(), Failure> {
        if self.has_keys() || self.passphrase.is_some() {
            Ok(())
        } else if self.unusable.is_empty() {
            Err(Failure::Input("there is no identity, and no passphrase".into()))
        } else {
            Err(Failure::Input(self.causes()))
        }
    }

    pub(super) fn unlock(&self, header: &Header) -> Result<PayloadKey, Failure> {
        match (header.unlock(&self.keys, &self.classical), &self.passphrase) {
            (Err(Error::Passphrase), Some(passphrase)) => {
                Ok(header.unlock_with_passphrase(passphrase)?)
            }
            (Err(error @ Error::NotAddressed), _) if !self.unusable.is_empty() => {
                Err(Failure::Rejected(format!(
                    "{error}; not every key could be used: {}",
                    self.causes()
                )))
            }
            (Err(Error::NotAddressed), _) if !self.has_keys() => Err(Failure::Rejected(
                "the file is encrypted to keys, not with a passphrase".into(),
            )),
            (result, _) => Ok(result?),
        }
    }
}
