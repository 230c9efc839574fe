//! Encapsulating to many keys that prepare themselves.

use kemkit::mkem::{Ciphertext, Setup};
use kemkit::{Error, RandomSource, SharedSecret};

use crate::{PublicKey, is_available};

/// Encapsulates to `keys`, under the first one's algorithm and matrix. That counts as a use of each.
pub fn encapsulate<'a>(
    keys: impl ExactSizeIterator<Item = &'a PublicKey>,
    rng: &mut dyn RandomSource,
) -> Result<(Ciphertext<'static>, SharedSecret), Error> {
    let mut keys = keys.peekable();
    let first = keys.peek().ok_or(Error::NoRecipient)?.plain();
    // Preparing a key takes up to twice its size, in allocations that cannot report a failure.
    let prepared_len = 2 * first.algorithm().encapsulation_key_len();
    let may_prepare = is_available(keys.len().saturating_mul(prepared_len));
    let choose = if may_prepare { PublicKey::for_encapsulation } else { PublicKey::as_it_is };
    Setup::of(first)?.encapsulate_with_rng(keys.map(choose), rng)
}
