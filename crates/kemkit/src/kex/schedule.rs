//! From the shared secrets and the transcript to the session key and the confirmation tags.

use kemkit_kernels::Backend;
use kemkit_kernels::ct::{Mask, Secret, declassify};
use kemkit_kernels::keccak::{Function, Hash};
use sha2::{Digest, Sha256};

use super::auth::Role;
use super::error::Error;
use super::identity::Identities;
use super::message::TAG_LEN;
use crate::SharedSecret;
use crate::pke::kpke::hash_j;

/// The hash of everything public. The headers in it carry the version, algorithms and mode.
pub(super) struct Transcript(Sha256);

impl Transcript {
    pub fn new(identities: &Identities, hello: &[u8]) -> Self {
        let label = Sha256::new_with_prefix("kemkit kex transcript");
        Self(label.chain_update(identities.fingerprints.as_flattened()).chain_update(hello))
    }

    /// Adds the reply up to its tag. `secrets` are those of the ephemeral key, the server's key
    /// and the client's key.
    pub fn derive(self, reply: &[u8], secrets: [Option<&SharedSecret>; 3]) -> Keys {
        let backend = Backend::current();
        let transcript = self.0.chain_update(reply).finalize();

        let mut kdf = Hash::new(backend, Function::SHAKE256);
        kdf.absorb_now(b"kex key");
        for secret in secrets.into_iter().flatten() {
            kdf.absorb_now(secret.as_bytes());
        }
        let mut derived = Secret::<[[u8; 32]; 3]>::ZERO;
        kdf.absorb_now(&transcript).read(derived.as_flattened_mut());
        let [session, server, client] = &*derived;

        let mut keys = Keys { session: SharedSecret::new(session), tags: Secret::ZERO };
        let mut tags = [client, server].map(|key| hash_j(backend, key, &transcript));
        backend.run(&mut tags[..]);
        tags.iter_mut().zip(&mut *keys.tags).for_each(|(hash, tag)| hash.read(tag));
        keys
    }
}

pub(super) struct Keys {
    session: SharedSecret,
    /// The two confirmation tags, indexed by the sender's [`Role`].
    tags: Secret<[[u8; TAG_LEN]; 2]>,
}

impl Keys {
    pub fn tag(&self, sender: Role) -> [u8; TAG_LEN] {
        let mut tag = self.tags[sender as usize];
        declassify(&mut tag); // The tag is public, since it is about to be sent.
        tag
    }

    /// Verifies the peer's tag, and returns the session key.
    pub fn confirm(&self, peer: Role, tag: &[u8]) -> Result<SharedSecret, Error> {
        // The verdict is public, since the peer sees whether the exchange goes on.
        let confirmed = Mask::equal(&self.tags[peer as usize], tag).declassify();
        confirmed.then(|| self.session.clone()).ok_or(Error::Confirmation)
    }
}
