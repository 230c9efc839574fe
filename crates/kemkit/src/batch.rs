//! Cutting a batch into groups whose serial hashes run side by side.

use kemkit_kernels::Backend;
use kemkit_kernels::ct::Secret;
use kemkit_kernels::keccak::{Function, Hash, MAX_LANES};

use crate::{Error, RandomSource};

/// Operations in a group. Every back end's number of lanes divides it.
pub(crate) const GROUP: usize = MAX_LANES;

/// Operations that share a request for randomness, whose cost is mostly per call.
const DRAW: usize = 4 * GROUP;

/// One digest for each member of a group.
pub(crate) type Digests<const N: usize> = Secret<[[u8; N]; GROUP]>;

/// Calls `work` on each group of `results`, with its offset and `N` fresh bytes for each member.
/// The bytes are those that single operations would draw, in the same order.
pub(crate) fn for_each_group<T, const N: usize>(
    results: &mut [T],
    rng: &mut dyn RandomSource,
    mut work: impl FnMut(usize, &[[u8; N]], &mut [T]),
) -> Result<(), Error> {
    let mut coins = Secret::<[[u8; N]; DRAW]>::ZERO;
    let mut offset = 0;
    for results in results.chunks_mut(DRAW) {
        let coins = &mut coins[..results.len()];
        rng.fill(coins.as_flattened_mut())?;
        for (coins, results) in coins.chunks(GROUP).zip(results.chunks_mut(GROUP)) {
            work(offset, coins, results);
            offset += results.len();
        }
    }
    Ok(())
}

/// Computes up to [`GROUP`] hashes side by side.
pub(crate) fn digests<'a, const N: usize>(
    backend: Backend,
    mut hashes: impl Iterator<Item = Hash<'a>>,
) -> Digests<N> {
    let mut count = 0;
    let mut jobs: [_; GROUP] = core::array::from_fn(|_| {
        let hash = hashes.next().inspect(|_| count += 1);
        hash.unwrap_or_else(|| Hash::new(backend, Function::SHAKE256))
    });
    backend.run(&mut jobs[..count]);
    let mut digests = Digests::ZERO;
    for (job, digest) in jobs[..count].iter_mut().zip(&mut *digests) {
        job.read(digest);
    }
    digests
}
