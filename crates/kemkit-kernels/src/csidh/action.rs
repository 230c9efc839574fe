//! CTIDH's evaluation of the group action, on a curve in each lane.
//!
//! A batch takes as many steps as its bound, whatever its exponents are. A step is an isogeny for the first
//! prime whose exponent is not used up, or a dummy if there is none. The action runs in rounds, and each
//! round tries one step in every batch that has steps left. A try fails if the round's random point has no
//! part of order ℓ, or by a coin that is weighted so that all primes of a batch fail equally often.
//!
//! The control flow depends only on which tries failed, and those outcomes have the same distribution for
//! all exponents.
//!
//! Side by side, the lanes' tries fail independently, so the lanes drift apart although they have the same
//! exponents. Each lane therefore keeps its own counts and chooses its own prime and sign, which enter only
//! as masks. A round takes every batch that any lane still needs, and computes an isogeny if any lane's try
//! succeeded; the other lanes discard it. So each lane takes the steps that it would take alone, and the
//! control flow is a function of all lanes' outcomes, each of which is independent of the exponents.

use super::choice::Choice;
use super::curve::{Curve, Point};
use super::exponents::Exponents;
use super::field::{Field, Lanes, MAX_LANES};
use super::integer::{Encoded, decode, encode, small};
use super::isogeny;
use super::primes::{BATCH_COUNT, BATCHES, PRIME_COUNT, PRIMES};
use crate::keccak::Hash;

/// What a round tries in one batch.
#[derive(Clone, Copy)]
struct Step {
    batch: usize,
    prime: Choice,
    /// Where the exponent is negative, so that the kernel is on the twist.
    on_twist: Lanes,
    /// Where the step is no dummy.
    is_real: Lanes,
}

struct Action<'a, 'b, F> {
    curve: Curve<F>,
    /// A stream for each lane that is in use.
    coins: &'a mut [Hash<'b>],
    /// How many isogenies of each degree each lane has yet to take. This is secret.
    isogenies_left: [[u8; MAX_LANES]; PRIME_COUNT],
    is_negative: [Lanes; PRIME_COUNT],
    /// How many steps each lane has yet to take in each batch. This is public.
    steps_left: [[u8; MAX_LANES]; BATCH_COUNT],
}

/// Acts on up to [`Field::LANES`] supersingular curves, each with its own stream of coins.
#[inline(never)]
pub(super) fn act<F: Field>(exponents: &Exponents, curves: &mut [Encoded], coins: &mut [Hash<'_>]) {
    assert!(curves.len() <= F::LANES && curves.len() == coins.len());
    let coefficients = F::from_integers(|lane| curves.get(lane).map_or(small(0), decode));
    let mut action = Action {
        curve: Curve::new(&coefficients),
        coins,
        isogenies_left: [[0; _]; _],
        is_negative: [Lanes::NONE; _],
        steps_left: [[0; _]; _],
    };
    for i in 0..PRIME_COUNT {
        let (size, sign) = exponents.size_and_sign(i);
        (action.isogenies_left[i], action.is_negative[i]) = ([size; _], Lanes(sign));
    }
    for (steps_left, batch) in action.steps_left.iter_mut().zip(&BATCHES) {
        steps_left[..curves.len()].fill(exponents.bound(batch));
    }

    while action.steps_left != [[0; MAX_LANES]; BATCH_COUNT] {
        action.round();
    }

    let (numerator, denominator) = action.curve.coefficient();
    let coefficients = numerator.mul(&denominator.invert());
    for (lane, curve) in curves.iter_mut().enumerate() {
        *curve = encode(&coefficients.to_integer(lane));
    }
}

impl<F: Field> Action<'_, '_, F> {
    #[inline(never)]
    fn round(&mut self) {
        let (steps, count) = self.plan();
        let steps = &steps[..count];

        // The first point is on the side of the current step's kernel, and the second on the other side.
        // The second is drawn only after the first step, which then need not map it.
        let mut points = [self.draw_point(steps, steps[0].on_twist); 2];
        for (i, step) in steps.iter().enumerate() {
            let later = &steps[i + 1..];
            let mut kernel = points[0];
            later.iter().for_each(|step| self.curve.clear(&mut kernel, &step.prime));
            let succeeded = self.toss(step, &kernel);

            let Some(next) = later.first() else {
                return self.take(step, succeeded, &kernel, &mut []);
            };
            let changes_side = step.on_twist ^ next.on_twist;
            if i == 0 {
                self.take(step, succeeded, &kernel, &mut points[..1]);
                points[1] = self.draw_point(later, !step.on_twist);
            }
            let [near, far] = &mut points;
            near.swap(changes_side, far);
            if i > 0 {
                // The last step needs only the point on its own side.
                self.take(step, succeeded, &kernel, &mut points[..later.len().min(2)]);
            }
        }
    }

    /// The steps of the next round in their order, and how many there are.
    ///
    /// Each kernel is a multiple by all later primes, so large primes should come early. But the last step
    /// maps no point and the one before it only one, which saves most on the largest primes.
    fn plan(&self) -> ([Step; BATCH_COUNT], usize) {
        let (mut steps, mut count) = ([self.choose(0); BATCH_COUNT], 0);
        for batch in (0..BATCH_COUNT).rev() {
            if self.steps_left[batch] != [0; MAX_LANES] {
                steps[count] = self.choose(batch);
                count += 1;
            }
        }
        if count > 3 {
            steps[..3].rotate_left(1);
            steps[1..count].rotate_left(2);
        }
        (steps, count)
    }

    /// Each lane's next step in a batch. A dummy has the batch's last prime.
    fn choose(&self, batch: usize) -> Step {
        let indices = BATCHES[batch].indices.clone();
        let mut prime =
            Choice { candidates: &PRIMES[indices.clone()], chosen_by: [Lanes::NONE; _] };
        let (mut is_real, mut on_twist) = (Lanes::NONE, Lanes::NONE);
        for (chosen_by, i) in prime.chosen_by.iter_mut().zip(indices.clone()) {
            *chosen_by = !is_real & Lanes::of(self.isogenies_left[i].map(|left| left != 0));
            is_real = is_real | *chosen_by;
            on_twist = on_twist | *chosen_by & self.is_negative[i];
        }
        let last = &mut prime.chosen_by[indices.len() - 1];
        *last = *last | !is_real;
        Step { batch, prime, on_twist, is_real }
    }

    /// A random point whose order has no prime but those of `steps`.
    #[inline(never)]
    fn draw_point(&mut self, steps: &[Step], on_twist: Lanes) -> Point<F> {
        let u = F::from_integers(|lane| {
            let mut bytes = [0; 64];
            if let Some(coins) = self.coins.get_mut(lane) {
                coins.read(&mut bytes);
            }
            bytes[63] &= 0x3f; // 2⁵¹⁰ is below p.
            decode(&bytes)
        });
        let curve = &self.curve;
        let mut point = curve.double(&curve.double(&curve.elligator(&u, on_twist)));
        for (number, batch) in BATCHES.iter().enumerate() {
            let clear = |prime| curve.clear(&mut point, &prime);
            match steps.iter().find(|step| step.batch == number) {
                Some(step) => step.prime.others().for_each(clear),
                None => batch.indices.clone().map(Choice::only).for_each(clear),
            }
        }
        point
    }

    /// The lanes that need this step and in which its try succeeds. They are public.
    fn toss(&mut self, step: &Step, kernel: &Point<F>) -> Lanes {
        let mut coins = [[0; 8]; MAX_LANES];
        self.coins.iter_mut().zip(&mut coins).for_each(|(stream, coin)| stream.read(coin));
        let mut is_kept = Lanes::NONE;
        for (prime, &chosen_by) in step.prime.candidates.iter().zip(&step.prime.chosen_by) {
            let passes = coins.map(|coin| u64::from_le_bytes(coin) <= prime.keep_up_to);
            is_kept = is_kept | chosen_by & Lanes::of(passes);
        }
        let is_needed = Lanes::of(self.steps_left[step.batch].map(|left| left != 0));
        // The kernel exists with probability 1 − 1/ℓ and is kept with (1 − 1/ℓ₀)/(1 − 1/ℓ), where ℓ₀ is the
        // batch's smallest prime. So both together have probability 1 − 1/ℓ₀, whichever prime and sign were
        // chosen and whether or not the step is a dummy. Either one alone would show ℓ, and stays secret.
        (is_needed & is_kept & !kernel.z.is_zero()).declassify()
    }

    /// Takes the step where it succeeded. In every lane, it removes the step's prime from the points' orders.
    #[inline(never)]
    fn take(&mut self, step: &Step, succeeded: Lanes, kernel: &Point<F>, points: &mut [Point<F>]) {
        if succeeded.0 != 0 {
            let batch = &BATCHES[step.batch];
            let (mut codomain, mut images) = (self.curve, [*kernel; 2]);
            let images = &mut images[..points.len()];
            images.copy_from_slice(points);
            isogeny::apply(&mut codomain, images, kernel, &step.prime, batch.baby_steps);

            let moves = succeeded & step.is_real;
            self.curve.a.assign(moves, &codomain.a);
            self.curve.d.assign(moves, &codomain.d);
            points.iter_mut().zip(images).for_each(|(point, image)| point.assign(moves, image));

            count_down(&mut self.steps_left[step.batch], succeeded);
            for (i, &chosen_by) in batch.indices.clone().zip(&step.prime.chosen_by) {
                count_down(&mut self.isogenies_left[i], moves & chosen_by);
            }
        }
        points.iter_mut().for_each(|point| self.curve.clear(point, &step.prime));
    }
}

fn count_down(counts: &mut [u8; MAX_LANES], lanes: Lanes) {
    for (lane, count) in counts.iter_mut().enumerate() {
        *count = count.wrapping_sub(lanes.bit(lane));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Backend;
    use crate::csidh::portable::Portable;
    use crate::csidh::scalar::Scalar;
    use crate::keccak::Function;

    type F = Scalar<Portable>;

    /// The results would be right without the weighted coin, so only this notices a fault in it.
    #[test]
    fn every_prime_of_a_batch_and_its_dummy_succeed_equally_often() {
        const TRIES: u32 = 1 << 16;
        let coins = &mut [Hash::of(Backend::current(), Function::SHAKE256, b"coins", &[])];
        for (number, batch) in BATCHES.iter().enumerate().take(4) {
            let expected = 1.0 - 1.0 / f64::from(PRIMES[batch.indices.start].degree);
            for wanted in batch.indices.clone().map(Some).chain([None]) {
                let mut action = Action::<F> {
                    curve: Curve::new(&F::ZERO),
                    coins,
                    isogenies_left: core::array::from_fn(|i| [u8::from(Some(i) == wanted); _]),
                    is_negative: [Lanes::NONE; _],
                    steps_left: [[1, 0, 0, 0, 0, 0, 0, 0]; _],
                };
                let step = action.choose(number);
                assert_eq!(action.toss(&step, &Point { x: F::ONE, z: F::ZERO }).0, 0);
                let kernel = Point { x: F::ONE, z: F::ONE };
                let kept: u32 = (0..TRIES).map(|_| u32::from(action.toss(&step, &kernel).0)).sum();

                let degree = f64::from(PRIMES[wanted.unwrap_or(batch.indices.end - 1)].degree);
                let rate = (1.0 - 1.0 / degree) * f64::from(kept) / f64::from(TRIES);
                assert!((rate - expected).abs() < 0.004, "{degree}: {rate}, not {expected}");
            }
        }
    }
}
