//! The chain from one epoch's secrets to the next's.

use kemkit_kernels::ct::{Mask, declassify};

use crate::Error;
use crate::format::{Digest, hash};
use crate::limits::MAX_EXPORT_LEN;
use crate::parameters::GroupId;
use crate::secret::{SECRET_LEN, Secret};

/// What a member keeps of an epoch. Neither secret leads back to an earlier one.
pub struct Epoch {
    pub number: u64,
    /// The hash of every commit so far.
    pub transcript: Digest,
    /// An input to the next epoch's secret.
    pub chain: Secret,
    pub exporter: Secret,
}

impl Epoch {
    /// The transcript after a commit with this body. The body contains the previous transcript.
    pub fn transcript_after(body: &[u8]) -> Digest {
        hash("transcript", &[body])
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
    pub group: &'a GroupId,
    pub number: u64,
    pub tree: Digest,
    pub transcript: Digest,
}

impl Context<'_> {
    fn derive(&self, secret: &Secret, label: &str) -> Secret {
        let context = [self.group, &self.number.to_be_bytes()[..], &self.tree, &self.transcript];
        secret.derive(label, &context, SECRET_LEN)
    }

    /// The confirmation tag, which shows that the author of a commit has this context and this epoch secret.
    pub fn tag(&self, secret: &Secret) -> Digest {
        let mut tag = Digest::default();
        tag.copy_from_slice(self.derive(secret, "confirmation").as_bytes());
        declassify(&mut tag); // It is about to be sent.
        tag
    }

    pub fn start(&self, secret: &Secret) -> Epoch {
        let [chain, exporter] = ["chain", "exporter"].map(|label| self.derive(secret, label));
        Epoch { number: self.number, transcript: self.transcript, chain, exporter }
    }

    /// Verifies the author's confirmation tag, and returns the new epoch.
    pub fn confirm(&self, secret: &Secret, tag: &Digest) -> Result<Epoch, Error> {
        // The result is public, because the others see whether this member accepts the commit.
        if !Mask::equal(self.derive(secret, "confirmation").as_bytes(), tag).declassify() {
            return Err(Error::BadConfirmation);
        }
        Ok(self.start(secret))
    }
}
