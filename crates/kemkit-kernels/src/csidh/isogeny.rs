//! An isogeny whose degree ℓ is a secret choice from a batch.
//!
//! In Edwards coordinates, let y_s run over the (ℓ − 1)/2 values that y takes on the kernel's other
//! points. The new curve has d/a = (d/a)^ℓ·(∏y_s)⁸, and a point with y = q has its x multiplied by
//! (∏(q + y_s)/(q − y_s))².
//!
//! Vélu's formulas take one factor at a time. Bernstein, De Feo, Leroux and Smith, "Faster computation of
//! isogenies of large prime degree", take 2b at a time: those of the points G ± B, for a giant step G and
//! each of b baby steps B, are one polynomial's value at y(G). At these sizes, evaluating it directly takes
//! fewer multiplications than their remainder trees.
//!
//! With K the kernel's generator, the baby steps are K, 3K, …, (2b − 1)K, and the giant steps are the odd
//! multiples of 2bK. So c giant steps cover the odd multiples of K below 4bc. The odd multiples from there
//! up to ℓ − 2 are left over, and are the negatives of 2K, 4K, …. Neither sequence depends on ℓ, only where
//! it ends. So the work is that of the batch's longest, with the factors past the end masked: CTIDH calls
//! this a Matryoshka isogeny.

use super::choice::{Choice, Holds};
use super::curve::{Curve, Point};
use super::field::Field;
use super::primes::MAX_BABY_STEPS;

/// The most points that one isogeny maps.
const MAX_POINTS: usize = 2;

/// A product of fractions, as its numerator and its denominator.
#[derive(Clone, Copy)]
struct Product<F>([F; 2]);

impl<F: Field> Product<F> {
    #[inline(never)]
    fn include(&mut self, counts: Holds, numerator: &F, denominator: &F) {
        for (product, factor) in self.0.iter_mut().zip([numerator, denominator]) {
            counts.assign(product, &product.mul(factor));
        }
    }

    /// Includes (even + odd)/(even − odd).
    #[inline(never)]
    fn include_conjugates(&mut self, counts: Holds, even: &F, odd: &F) {
        self.include(counts, &even.add(odd), &even.sub(odd));
    }
}

/// The products over the kernel, while they are gathered.
struct Products<'a, F> {
    degree: &'a Choice,
    /// ∏y_s.
    curve: Product<F>,
    /// The points to map, in Edwards coordinates.
    points: &'a [(F, F)],
    /// ∏(q + y_s)/(q − y_s) for each of them.
    images: [Product<F>; MAX_POINTS],
}

/// Replaces the curve by its quotient by the group that `kernel` generates, and each point by its image.
/// A lane in which `kernel` does not have the chosen order gets a meaningless result.
#[inline(never)]
pub(super) fn apply<F: Field>(
    curve: &mut Curve<F>,
    points: &mut [Point<F>],
    kernel: &Point<F>,
    degree: &Choice,
    baby_steps: usize,
) {
    let mut edwards = [(F::ZERO, F::ZERO); MAX_POINTS];
    for (edwards, point) in edwards.iter_mut().zip(&*points) {
        *edwards = point.edwards();
    }
    let one = Product([F::ONE; 2]);
    let mut products =
        Products { degree, curve: one, points: &edwards[..points.len()], images: [one; _] };
    if baby_steps == 0 {
        products.include_multiples(curve, kernel);
    } else {
        let twice = curve.double(kernel);
        products.include_giant_steps(curve, kernel, &twice, baby_steps);
        products.include_multiples(curve, &twice);
    }

    for (point, Product([numerator, denominator])) in points.iter_mut().zip(&products.images) {
        point.x = point.x.mul(&numerator.square());
        point.z = point.z.mul(&denominator.square());
    }
    let Product([numerator, denominator]) = &products.curve;
    curve.d = next_coefficient(&curve.d, degree, numerator);
    curve.a = next_coefficient(&curve.a, degree, denominator);
}

/// coefficient^ℓ·product⁸. The product joins for the last three squarings.
#[inline(never)]
fn next_coefficient<F: Field>(coefficient: &F, degree: &Choice, product: &F) -> F {
    let bits = degree.max(|prime| prime.degree.ilog2() as usize + 1).max(4);
    let has_bit = |bit: usize| degree.test(|prime| prime.degree >> bit & 1 == 1);
    let mut result = F::ONE;
    has_bit(bits - 1).assign(&mut result, coefficient);
    for bit in (0..bits - 1).rev() {
        if bit == 2 {
            result = result.mul(product);
        }
        result = result.square();
        let is_set = has_bit(bit);
        if !matches!(is_set, Holds::Nowhere) {
            let multiplied = result.mul(coefficient);
            is_set.assign(&mut result, &multiplied);
        }
    }
    result
}

/// Walks along an arithmetic progression of points.
struct Progression<'a, F> {
    previous: Point<F>,
    current: Point<F>,
    step: &'a Point<F>,
}

impl<'a, F: Field> Progression<'a, F> {
    /// P, 3P, 5P, …, given P and 2P. The term before them is −P, which has the same x.
    fn odd_multiples(point: &Point<F>, twice: &'a Point<F>) -> Self {
        Self { previous: *point, current: *point, step: twice }
    }

    #[inline(never)]
    fn advance(&mut self) {
        let next = self.current.add(self.step, &self.previous);
        self.previous = self.current;
        self.current = next;
    }
}

impl<F: Field> Products<'_, F> {
    /// Vélu's formulas, for the leftover points: the first multiples of `point`.
    #[inline(never)]
    fn include_multiples(&mut self, curve: &Curve<F>, point: &Point<F>) {
        let mut multiples = Progression { previous: *point, current: *point, step: point };
        for i in 0..self.degree.max(|prime| prime.leftovers) {
            match i {
                0 => {}
                1 => multiples.current = curve.double(point),
                _ => multiples.advance(),
            }
            let counts = self.degree.test(|prime| i < prime.leftovers);
            let (u, v) = multiples.current.edwards();
            self.curve.include(counts, &v, &u);
            for (image, (point_u, point_v)) in self.images.iter_mut().zip(self.points) {
                image.include_conjugates(counts, &point_v.mul(&u), &point_u.mul(&v));
            }
        }
    }

    #[inline(never)]
    fn include_giant_steps(
        &mut self,
        curve: &Curve<F>,
        kernel: &Point<F>,
        twice: &Point<F>,
        b: usize,
    ) {
        let mut polynomials = Polynomials::EMPTY;
        let first = polynomials.include_baby_steps(curve, self.points, kernel, twice, b);
        let stride = curve.double(&first);
        let mut giant = Progression::odd_multiples(&first, &stride);
        for i in 0..self.degree.max(|prime| prime.giant_steps) {
            if i > 0 {
                giant.advance();
            }
            let counts = self.degree.test(|prime| i < prime.giant_steps);
            self.evaluate(&polynomials, b, &giant.current, counts);
        }
    }

    /// Includes the factors of one giant step, whose y is v/u.
    #[inline(never)]
    fn evaluate(
        &mut self,
        polynomials: &Polynomials<F>,
        b: usize,
        giant: &Point<F>,
        counts: Holds,
    ) {
        let (u, v) = giant.edwards();
        let (uu, vv) = (u.square(), v.square());
        // The monomials in u² and v² of each degree up to b, of which the last two are kept.
        let [lower, upper] = &mut [[uu; MAX_BABY_STEPS + 1]; 2];
        let (mut lower, mut upper) = (lower, upper);
        upper[1] = vv;
        for degree in 2..=b {
            (lower, upper) = (upper, lower);
            for k in 0..degree {
                upper[k] = lower[k].mul(&uu);
            }
            upper[degree] = lower[degree - 1].mul(&vv);
        }
        let (lower, upper) = (&lower[..b], &upper[..=b]);

        let [numerator, denominator] = &polynomials.curve;
        self.curve.include(counts, &F::dot(upper, numerator), &F::dot(upper, denominator));
        if !self.points.is_empty() {
            let uv = u.mul(&v);
            for (image, [even, odd]) in
                self.images.iter_mut().zip(&polynomials.images[..self.points.len()])
            {
                image.include_conjugates(
                    counts,
                    &F::dot(upper, even),
                    &F::dot(lower, odd).mul(&uv),
                );
            }
        }
    }
}

/// The coefficients of a polynomial in y², lowest first.
type Polynomial<F> = [F; MAX_BABY_STEPS + 1];

/// What the baby steps make of the factors, as polynomials in a giant step's y.
///
/// For points G and B, (q − y(G + B))·(q − y(G − B)) is the following, over its coefficient of q²:
///
/// ```text
/// (α + βq²)·y(G)² − δq·y(G) + (γ + αq²)
/// α = a − d·y(B)²    β = d·(y(B)² − 1)    γ = a·(y(B)² − 1)    δ = 2(a − d)·y(B)
/// ```
///
/// So y(G + B)·y(G − B) = (α·y(G)² + γ)/(β·y(G)² + α).
struct Polynomials<F> {
    /// The numerator and the denominator of the curve's factor.
    curve: [Polynomial<F>; 2],
    /// For each point, the even part of its factor's numerator, and the odd part divided by y. The
    /// denominator has the odd part negated.
    images: [[Polynomial<F>; 2]; MAX_POINTS],
}

impl<F: Field> Polynomials<F> {
    const EMPTY: Self = Self { curve: [[F::ZERO; _]; 2], images: [[[F::ZERO; _]; 2]; _] };

    /// Multiplies the factors of the `b` baby steps together, and returns the first giant step.
    #[inline(never)]
    fn include_baby_steps(
        &mut self,
        curve: &Curve<F>,
        points: &[(F, F)],
        kernel: &Point<F>,
        twice: &Point<F>,
        b: usize,
    ) -> Point<F> {
        let mut quadratics = [[F::ZERO; 3]; MAX_POINTS];
        for ([uu, uv, vv], (u, v)) in quadratics.iter_mut().zip(points) {
            (*uu, *uv, *vv) = (u.square(), u.mul(v), v.square());
        }
        let mut baby = Progression::odd_multiples(kernel, twice);
        let mut giant = *kernel;
        for i in 0..b {
            if i > 0 {
                baby.advance();
            }
            self.include_baby_step(curve, &quadratics[..points.len()], &baby.current, i);
            // 2b is twice b, or the sum of b + 1 and b − 1.
            if 2 * i + 1 == b {
                giant = curve.double(&baby.current);
            } else if 2 * i == b {
                giant = baby.current.add(&baby.previous, twice);
            }
        }
        giant
    }

    /// `count` baby steps have been included before. Each point comes as u², uv and v², for q = v/u.
    #[inline(never)]
    fn include_baby_step(
        &mut self,
        curve: &Curve<F>,
        points: &[[F; 3]],
        baby: &Point<F>,
        count: usize,
    ) {
        let (u, v) = baby.edwards();
        let uu = u.square();
        let (gap, excess) = (curve.a.sub(&curve.d), v.square().sub(&uu));
        let (beta, gamma) = (curve.d.mul(&excess), curve.a.mul(&excess));
        let alpha = gap.mul(&uu).sub(&beta);
        multiply_linear(&mut self.curve[0], count, &gamma, &alpha);
        multiply_linear(&mut self.curve[1], count, &alpha, &beta);

        if !points.is_empty() {
            let delta = gap.add(&gap).mul(&u.mul(&v));
            for (image, [uu, uv, vv]) in self.images.iter_mut().zip(points) {
                let common = alpha.mul(&uu.add(vv));
                let low = gamma.sub(&alpha).mul(uu).add(&common);
                let high = beta.sub(&alpha).mul(vv).add(&common);
                multiply_quadratic(image, count, &[high, delta.mul(uv), low]);
            }
        }
    }
}

/// Multiplies a product of `count` factors by low + high·y².
#[inline(never)]
fn multiply_linear<F: Field>(product: &mut Polynomial<F>, count: usize, low: &F, high: &F) {
    if count == 0 {
        (product[0], product[1]) = (*low, *high);
        return;
    }
    let reversed = [*high, *low];
    product[count + 1] = product[count].mul(high);
    for k in (1..=count).rev() {
        product[k] = F::dot(&reversed, &product[k - 1..]);
    }
    product[0] = product[0].mul(low);
}

/// Multiplies a product of `count` factors by a quadratic in y, whose highest coefficient comes first.
#[inline(never)]
fn multiply_quadratic<F: Field>(parts: &mut [Polynomial<F>; 2], count: usize, factor: &[F; 3]) {
    if count == 0 {
        [parts[0][1], parts[1][0], parts[0][0]] = *factor;
        return;
    }
    let degree = 2 * count;
    let mut old = [F::ZERO; 2 * MAX_BABY_STEPS - 1];
    for (k, old) in old[..=degree].iter_mut().enumerate() {
        *old = parts[k & 1][k >> 1];
    }
    for k in 0..=degree + 2 {
        let (first, last) = (k.saturating_sub(2), k.min(degree));
        parts[k & 1][k >> 1] = F::dot(&old[first..=last], &factor[first + 2 - k..]);
    }
}
