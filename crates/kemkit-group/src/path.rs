//! The secrets along an author's path: steps U2, U3 and P3 in section 7 of Katsumata, Kwiatkowski,
//! Pintore and Prest, *Scalable Ciphertext Compression Techniques for Post-Quantum KEMs and their
//! Applications*.
//!
//! ```text
//! secret of a node ──┬── seed of its key
//!                    └── M, for its siblings ── K, the secret of its parent
//! ```

use kemkit::any::EncapsulationKey;
use kemkit_kernels::ct::Mask;

use crate::Error;
use crate::parameters::Parameters;
use crate::secret::{SECRET_LEN, Secret};
use crate::shape::Position;
use crate::tree::{Draft, Step};

pub struct NodeKey {
    pub position: Position,
    pub seed: Secret,
    pub public: EncapsulationKey,
}

/// All that follows from the secret of one node.
pub struct Path {
    /// The keys from that node up. The root has no key, unless it is a leaf.
    pub keys: Vec<NodeKey>,
    /// The mKEM's message for each step.
    pub coins: Vec<Secret>,
    pub root: Secret,
}

impl Path {
    /// Derives the secrets of the steps `above` the node at `position`, from that node's `secret`.
    pub fn derive(
        parameters: &Parameters,
        epoch: u64,
        mut position: Position,
        mut secret: Secret,
        above: &[Step],
    ) -> Result<Self, Error> {
        let setup = &parameters.setup;
        let derive = |secret: &Secret, label, position: Position, len| {
            secret.derive(label, &[&parameters.id, &epoch.to_be_bytes(), &position.to_bytes()], len)
        };
        let node_key = |secret: &Secret, position| {
            let seed = derive(secret, "node key", position, SECRET_LEN);
            let public = setup.key_from_seed(seed.as_bytes())?.encapsulation_key();
            Ok::<_, Error>(NodeKey { position, seed, public })
        };

        let (mut keys, mut coins) = (Vec::new(), Vec::new());
        for step in above {
            keys.push(node_key(&secret, position)?);
            let message = derive(&secret, "message", position, setup.coins_len());
            secret = Secret::copy(setup.secret_of(message.as_bytes())?.as_bytes());
            position = step.position;
            coins.push(message);
        }
        if position.level == 0 {
            keys.push(node_key(&secret, position)?);
        }
        Ok(Self { keys, coins, root: secret })
    }

    /// Checks that the tree has the public keys that were derived.
    pub fn check(&self, tree: &Draft) -> Result<(), Error> {
        // A rejected slot gives secret keys, so the comparison is in constant time. Its result is
        // public, because the others see whether this member accepts the commit.
        let is_in_tree =
            |key: &NodeKey| Mask::equal(tree.key(key.position), key.public.as_bytes()).declassify();
        if self.keys.iter().all(is_in_tree) { Ok(()) } else { Err(Error::BadDerivedKey) }
    }

    /// The seeds that a member keeps, by level. The other secrets are erased.
    pub fn into_seeds(self) -> impl Iterator<Item = (u8, Secret)> {
        self.keys.into_iter().map(|key| (key.position.level, key.seed))
    }
}
