//! The chain from one epoch's secrets to the next's.

use kemkit_kernels::ct::{Mask, declassify};

use crate::Error;
use crate::format::{Digest, hash};
use crate::kind::Version;
use crate::limits::MAX_EXPORT_LEN;
use crate::message::MessageKeys;
use crate::parameters::GroupId;
use crate::secret::{SECRET_LEN, Secret};

/// An epoch's identifier, through which its author's signature covers the whole commit.
///
/// The tag is derived from the epoch's secret and context. So members with equal seals have equal keys.
pub fn seal(transcript: &Digest, tag: &Digest) -> Digest {
    hash("commit seal", &[transcript, tag])
}

/// What a member keeps of the current epoch. No secret here leads back to an earlier one.
pub struct Epoch {
    pub number: u64,
    /// The hash of every commit so far.
    pub transcript: Digest,
    pub seal: Digest,
    /// An input to the next epoch's secret.
    pub chain: Secret,
    pub exporter: Secret,
    /// An epoch has messages unless a version 1 commit began it.
    pub messages: Option<MessageKeys>,
}

impl Epoch {
    pub fn version(&self) -> Version {
        if self.messages.is_some() { Version::Two } else { Version::One }
    }

    /// How a commit of this version names the epoch that it follows.
    pub fn named_by(&self, version: Version) -> &Digest {
        match version {
            Version::One => &self.transcript,
            Version::Two => &self.seal,
        }
    }

    /// The next epoch's secret, from this one's and the secret at the root of a commit's path.
    pub fn next_secret(&self, root: &Secret) -> Secret {
        self.chain.derive("epoch", &[root.as_bytes()], SECRET_LEN)
    }

    pub fn export(&self, label: &[u8], context: &[u8], out: &mut [u8]) -> Result<(), Error> {
        if context.len().max(out.len()) > MAX_EXPORT_LEN {
            return Err(Error::ExportTooLong);
        }
        let lengths = [context.len(), out.len()].map(|len| (len as u32).to_be_bytes());
        self.exporter.derive_into("export", &[lengths.as_flattened(), context, label], out);
        Ok(())
    }
}

/// What all members of an epoch must agree on.
pub struct Context<'a> {
    pub version: Version,
    pub group: &'a GroupId,
    pub number: u64,
    pub tree: Digest,
    pub transcript: Digest,
}

impl Context<'_> {
    fn to_bytes(&self) -> Vec<u8> {
        [self.group, &self.number.to_be_bytes()[..], &self.tree, &self.transcript].concat()
    }

    fn derive(&self, secret: &Secret, label: &str) -> Secret {
        secret.derive(label, &[&self.to_bytes()], SECRET_LEN)
    }

    /// The labels differ, so that an inviter cannot tell a joiner another version than the members have.
    fn derive_tag(&self, secret: &Secret) -> Secret {
        match self.version {
            Version::One => self.derive(secret, "confirmation"),
            Version::Two => self.derive(secret, "confirmation 2"),
        }
    }

    /// The confirmation tag, which shows that the author of a commit has this context and this epoch secret.
    pub fn tag(&self, secret: &Secret) -> Digest {
        let mut tag = *self.derive_tag(secret).as_array();
        declassify(&mut tag); // It is about to be sent.
        tag
    }

    /// Verifies the author's confirmation tag, and returns the new epoch.
    pub fn confirm(&self, secret: &Secret, tag: &Digest) -> Result<Epoch, Error> {
        // The result is public, because the others see whether this member accepts the commit.
        if !Mask::equal(self.derive_tag(secret).as_bytes(), tag).declassify() {
            return Err(Error::BadConfirmation);
        }
        let (derive, seal) = (|label| self.derive(secret, label), seal(&self.transcript, tag));
        let messages = (self.version == Version::Two).then(|| {
            let context = hash("context", &[&self.to_bytes(), tag]);
            MessageKeys::new(seal, context, derive("origin"), derive("encryption"))
        });
        let (number, transcript) = (self.number, self.transcript);
        let (chain, exporter) = (derive("chain"), derive("exporter"));
        Ok(Epoch { number, transcript, seal, chain, exporter, messages })
    }
}
