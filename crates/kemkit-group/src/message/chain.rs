//! One sender's chain of message keys: the hash ratchet of RFC 9420, section 9.1.

use std::collections::BTreeMap;

use crate::Error;
use crate::format::{Reader, read_map, read_u32};
use crate::limits::MAX_SKIPPED;
use crate::secret::Secret;

pub struct Chain {
    /// The position that `secret` is for.
    next: u32,
    secret: Secret,
    /// The keys of the earlier positions whose messages have not come.
    skipped: BTreeMap<u32, Secret>,
    /// Skipped keys before this position have been erased, to make room for later ones.
    erased_before: u32,
}

/// A message's key, and the change to the chain when it is used.
pub struct Advance {
    pub key: Secret,
    position: u32,
    /// Unless the key is a skipped one: the keys that it skips, and the chain's next secret.
    ahead: Option<(Vec<Secret>, Secret)>,
}

impl Chain {
    pub fn new(secret: Secret) -> Self {
        Self { next: 0, secret, skipped: BTreeMap::new(), erased_before: 0 }
    }

    pub fn next(&self) -> u32 {
        self.next
    }

    /// Derives the key at `position` without changing the chain.
    pub fn advance_to(&self, position: u32) -> Result<Advance, Error> {
        let Some(gap) = position.checked_sub(self.next) else {
            return match self.skipped.get(&position) {
                Some(key) => Ok(Advance { key: key.clone(), position, ahead: None }),
                None if position < self.erased_before => Err(Error::KeyErased),
                None => Err(Error::Replayed),
            };
        };
        if gap as usize > MAX_SKIPPED {
            return Err(Error::TooFarAhead);
        }
        if position == u32::MAX {
            return Err(Error::TooManyMessages);
        }
        let ([mut key, mut secret], mut skipped) = (self.secret.split("ratchet"), Vec::new());
        for _ in 0..gap {
            skipped.push(key);
            [key, secret] = secret.split("ratchet");
        }
        Ok(Advance { key, position, ahead: Some((skipped, secret)) })
    }

    /// Erases the key of an advance, and all that leads to it.
    pub fn consume(&mut self, Advance { position, ahead, .. }: Advance) {
        self.skipped.remove(&position);
        if let Some((skipped, secret)) = ahead {
            self.skipped.extend((self.next..position).zip(skipped));
            (self.next, self.secret) = (position + 1, secret);
        }
        while self.skipped.len() > MAX_SKIPPED
            && let Some((oldest, _)) = self.skipped.pop_first()
        {
            self.erased_before = oldest + 1;
        }
    }

    pub fn write<'a>(&'a self, out: &mut Vec<u8>, secrets: &mut Vec<&'a Secret>) {
        let counts = [self.next, self.erased_before, self.skipped.len() as u32];
        out.extend(counts.iter().chain(self.skipped.keys()).flat_map(|count| count.to_be_bytes()));
        secrets.push(&self.secret);
        secrets.extend(self.skipped.values());
    }

    pub fn read(input: &mut Reader, secrets: &mut Reader) -> Result<Self, Error> {
        let (next, erased_before) = (read_u32(input)?, read_u32(input)?);
        let secret = Secret::read(secrets)?;
        let skipped = read_map(input, |input| Ok((read_u32(input)?, Secret::read(secrets)?)))?;
        let are_skipped = skipped.keys().all(|position| (erased_before..next).contains(position));
        if !are_skipped || skipped.len() > MAX_SKIPPED || erased_before > next {
            return Err(input.malformed());
        }
        Ok(Self { next, secret, skipped, erased_before })
    }
}
