//! Dividing a batch into groups, whose sequential hashes run in parallel lanes.

use core::array::from_fn;
use core::ops::Range;

use kemkit_kernels::Backend;
use kemkit_kernels::ct::Secret;
use kemkit_kernels::keccak::{Function, Hash, MAX_LANES};
use kemkit_kernels::lattice::NoiseSampler;

use crate::pke::kpke::{self, G, H, Params};
use crate::secret::halves;
use crate::{Error, RandomSource};

/// Operations in a group: enough to fill the widest back end. NEON's three lanes do not divide it, so
/// there a group's last permutation has a lane to spare.
pub(crate) const GROUP: usize = MAX_LANES;

/// Operations that share a request for randomness. A request costs about the same whatever its size.
const DRAW: usize = 4 * GROUP;

/// One digest for each member of a group.
pub(crate) type Digests<const N: usize> = Secret<[[u8; N]; GROUP]>;

/// Divides `0..len` into ranges of `size`. Slice chunking would bring in a division instruction.
pub(crate) fn ranges(len: usize, size: usize) -> impl Iterator<Item = Range<usize>> {
    let starts = core::iter::successors(Some(0), move |start| Some(start + size));
    starts.take_while(move |&start| start < len).map(move |start| start..len.min(start + size))
}

/// Calls `work` on each group of `results`, with its range and `N` fresh bytes for each member.
/// The bytes are those that single operations would draw, in the same order.
#[inline(always)]
pub(crate) fn for_each_group<T, const N: usize>(
    results: &mut [T],
    rng: &mut dyn RandomSource,
    mut work: impl FnMut(Range<usize>, &[[u8; N]], &mut [T]),
) -> Result<(), Error> {
    let mut coins = Secret::<[[u8; N]; DRAW]>::ZERO;
    for draw in ranges(results.len(), DRAW) {
        let coins = &mut coins[..draw.len()];
        rng.fill(coins.as_flattened_mut())?;
        for group in ranges(draw.len(), GROUP) {
            let members = draw.start + group.start..draw.start + group.end;
            work(members.clone(), &coins[group], &mut results[members]);
        }
    }
    Ok(())
}

/// Computes `function` for up to [`GROUP`] `members` side by side. `feed` gives each its input.
#[inline(always)]
pub(crate) fn digests<'a, T, const N: usize>(
    backend: Backend,
    function: Function,
    members: impl IntoIterator<Item = T>,
    mut feed: impl FnMut(&mut Hash<'a>, T),
) -> Digests<N> {
    let mut hashes: [_; GROUP] = from_fn(|_| Hash::new(backend, function));
    let mut count = 0;
    for (hash, member) in hashes.iter_mut().zip(members) {
        feed(hash, member);
        count += 1;
    }
    backend.run(&mut hashes[..count]);
    let mut digests = Digests::ZERO;
    for (hash, digest) in hashes[..count].iter_mut().zip(&mut *digests) {
        hash.read(digest);
    }
    digests
}

/// (ρ, σ) for each seed d ‖ z.
#[inline(always)]
pub(crate) fn expand_seeds<P: Params>(backend: Backend, seeds: &[[u8; 64]]) -> Digests<64> {
    digests(backend, G, seeds, |g, seed| g.absorb_last(halves(seed).0, kpke::rank_byte::<P>()))
}

/// G(m ‖ H(ek)) for each key and message.
#[inline(always)]
pub(crate) fn derive_keys<'a>(
    backend: Backend,
    keys: impl Iterator<Item = &'a [u8]>,
    messages: impl Iterator<Item = &'a [u8; 32]>,
) -> Digests<64> {
    let h = digests::<_, 32>(backend, H, keys, |h, ek| h.absorb_last(&[], ek));
    digests(backend, G, messages.zip(&*h), |g, (m, h)| g.absorb_last(m, h))
}

/// Samples the noise of an encryption for each of the coins r, and hands it to `work`.
#[inline(always)]
pub(crate) fn with_noise<'a, P: Params>(
    backend: Backend,
    coins: impl Iterator<Item = &'a [u8; 32]>,
    work: impl FnOnce(&[NoiseSampler; GROUP]),
) {
    let mut noise = from_fn(|_| NoiseSampler::new(backend));
    for (noise, r) in noise.iter_mut().zip(coins) {
        kpke::start_noise::<P>(noise, r);
    }
    backend.run(&mut noise[..]);
    work(&noise);
}
