//! A statistical timing test: does decapsulation take as long for a valid ciphertext as for an
//! invalid one, and does X25519 take as long for one scalar as for others?
//!
//! It times both kinds in random order and applies Welch's t-test, to all samples and to the
//! fastest half and nine tenths. A control that leaks a few nanoseconds must be detected.
//!
//! usage: timing [SAMPLES [ALGORITHM]...]

use std::error::Error;
use std::hint::black_box;
use std::process::ExitCode;
use std::time::Instant;

use kemkit::any::{Algorithm, DecapsulationKey, EphemeralKey};
use kemkit::{OsRandom, RandomSource};
use kemkit_kernels::Backend;
use kemkit_kernels::x25519::Point;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Chance alone gets past this about once in 100,000 tests.
const THRESHOLD: f64 = 4.5;
const DEFAULT_ALGORITHMS: [&str; 6] =
    ["ML-KEM-512", "ML-KEM-768", "ML-KEM-1024", "X-Wing", "ML-KEM-EtM-768-Poly1305", "mKEM-768"];

/// Which of the two kinds the input was, and the nanoseconds taken.
type Sample = (bool, f64);

fn welch(samples: &[Sample]) -> f64 {
    let [(mean_a, error_a), (mean_b, error_b)] = [false, true].map(|class| {
        let times =
            || samples.iter().filter(move |sample| sample.0 == class).map(|sample| sample.1);
        let count = times().count() as f64;
        let mean = times().sum::<f64>() / count;
        (mean, times().map(|time| (time - mean).powi(2)).sum::<f64>() / (count - 1.0) / count)
    });
    (mean_a - mean_b).abs() / (error_a + error_b).sqrt()
}

fn largest_t(mut samples: Vec<Sample>) -> f64 {
    samples.sort_by(|a, b| a.1.total_cmp(&b.1));
    [5, 9, 10]
        .map(|tenths| welch(&samples[..samples.len() * tenths / 10]))
        .into_iter()
        .fold(0.0, f64::max)
}

fn measure(algorithm: Algorithm, count: usize, leak: bool) -> Result<f64> {
    let reusable = DecapsulationKey::generate(algorithm).ok();
    let mut samples = Vec::with_capacity(count);
    while samples.len() < count {
        // Inputs are made ahead and in the same way, so that making them leaves no trace.
        let mut inputs = Vec::new();
        for _ in 0..256 {
            let once = reusable.is_none().then(|| EphemeralKey::generate(algorithm)).transpose()?;
            let public = once.as_ref().map(EphemeralKey::encapsulation_key);
            let public =
                public.or_else(|| reusable.as_ref().map(DecapsulationKey::encapsulation_key));
            let mut ciphertext = public.ok_or("no key")?.encapsulate()?.0;
            let mut random = [0; 3];
            OsRandom.fill(&mut random)?;
            let position =
                usize::from(u16::from_le_bytes([random[1], random[2]])) % (ciphertext.len() - 1);
            ciphertext[position] ^= random[0] & 0x80;
            inputs.push((random[0] < 0x80, once, ciphertext));
        }
        for (is_valid, once, ciphertext) in inputs {
            let start = Instant::now();
            let secret = match (once, &reusable) {
                (Some(key), _) => key.decapsulate_implicit(&ciphertext),
                (None, key) => key.as_ref().ok_or("no key")?.decapsulate(&ciphertext),
            };
            if leak && is_valid {
                // What a comparison that stops early would cost.
                black_box(ciphertext.iter().take(32).all(|&byte| black_box(byte) == byte));
            }
            samples.push((is_valid, start.elapsed().as_nanos() as f64));
            black_box(secret?);
        }
    }
    Ok(largest_t(samples))
}

/// Times the X25519 kernel that multiplies these points, for the scalar `fixed`, whose first byte is even,
/// and for random ones.
fn measure_x25519(points: &[Point<'_>], fixed: [u8; 32], count: usize) -> Result<f64> {
    let (mut samples, mut out) = (Vec::with_capacity(count), vec![[0; 32]; points.len()]);
    while samples.len() < count {
        let mut scalars = [[0u8; 32]; 256];
        OsRandom.fill(scalars.as_flattened_mut())?;
        // X25519 ignores the lowest bit, so it can choose the kind.
        scalars.iter_mut().filter(|scalar| scalar[0] & 1 == 0).for_each(|scalar| *scalar = fixed);
        for scalar in &scalars {
            let products = Vec::from_iter(points.iter().map(|&point| (scalar, point)));
            let start = Instant::now();
            Backend::current().x25519_in_lanes(&products, black_box(&mut out));
            samples.push((scalar[0] & 1 == 0, start.elapsed().as_nanos() as f64));
        }
    }
    Ok(largest_t(samples))
}

fn main() -> Result<ExitCode> {
    let mut arguments = std::env::args().skip(1);
    let count = arguments.next().map_or(Ok(1_000_000), |count| count.parse())?;
    let mut names = Vec::from_iter(arguments);
    let times_x25519 = names.is_empty() && Backend::current().has_x25519_lanes();
    if names.is_empty() {
        names = DEFAULT_ALGORITHMS.map(String::from).into();
    }
    println!("{count} samples each, on {}; |t| above {THRESHOLD} is a leak", kemkit::backend()?);

    let control = measure("ML-KEM-768".parse()?, count, true)?;
    println!("{control:7.2}  the leaky control");
    let mut passed = control > THRESHOLD;
    for name in names {
        let t = measure(name.parse()?, count, false)?;
        println!("{t:7.2}  {name}");
        passed &= t < THRESHOLD;
    }
    if times_x25519 {
        let point = Backend::current().x25519_base(&[1; 32]);
        // Its multiples have coordinates of zero, which no blinding changes.
        let order_4 = std::array::from_fn(|i| u8::from(i == 0));
        let mut typical = point;
        typical[0] &= !1;
        for (name, points) in [
            ("a single ladder", &[Point::Encoded(&point)][..]),
            ("four ladders", &[Point::Encoded(&point); 4]),
            ("eight ladders", &[Point::Encoded(&point); 8]),
            ("ladders on a point of order 4", &[Point::Encoded(&order_4); 4]),
            ("the comb", &[Point::Base]),
        ] {
            let t = measure_x25519(points, [0; 32], count)?
                .max(measure_x25519(points, typical, count)?);
            println!("{t:7.2}  X25519, {name}");
            passed &= t < THRESHOLD;
        }
    }
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
