//! Each kernel alone, for tuning.

use std::hint::black_box;

use harness::{Case, Suite, seed};
use kemkit_kernels::Backend;
use kemkit_kernels::ct::Zeroed;
use kemkit_kernels::keccak::State;
use kemkit_kernels::lattice::{Multiplier, NttPoly, Poly, Width};
use kemkit_kernels::x25519::Point;

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for backend in Backend::supported() {
        let mut suite =
            Suite { cases: &mut cases, scheme: "kernel", implementation: backend.name() };
        crate::floor::add_permutations(&mut suite, backend);
        let (mut poly, mut ntt, mut multipliers) =
            (Poly::ZERO, [NttPoly::ZERO; 4], [Multiplier::ZERO; 3]);
        let (mut bytes, mut block, mut candidates) = (seed::<1088>(1), State::ZERO, [0; 128]);
        backend.permute(&mut block);

        macro_rules! kernel {
            ($name:expr, $call:expr) => {
                suite.custom($name, "", move || harness::time(0..200, |_| black_box($call)))
            };
        }
        kernel!("NTT", backend.ntt(&poly, &mut ntt[0]));
        kernel!("NTT inverse", backend.inverse_ntt(&ntt[0], &mut poly));
        kernel!("multiplier", backend.multiplier(&ntt[0], &mut multipliers[0]));
        kernel!("dot, k = 3", {
            let [a @ .., out] = &mut ntt;
            backend.dot(a, 1, &multipliers, out);
        });
        kernel!("add", backend.add(&mut poly, &Poly::ZERO));
        kernel!("sample a uniform block", backend.sample_uniform(&block, &mut candidates));
        kernel!("sample CBD 2", backend.sample_cbd2(&bytes.as_chunks().0[0], &mut poly));
        kernel!("sample CBD 3", backend.sample_cbd3(&bytes.as_chunks().0[0], &mut poly));
        kernel!("encode", backend.encode(&mut ntt[0], &mut bytes.as_chunks_mut().0[0]));
        kernel!("decode", backend.decode(&bytes.as_chunks().0[0], &mut ntt[0]));
        kernel!("modulus check", backend.is_canonical(&bytes.as_chunks().0[0]));
        for width in [Width::D1, Width::D4, Width::D5, Width::D10, Width::D11] {
            kernel!(
                &format!("compress {width:?}"),
                backend.compress(width, &poly, &mut bytes[..width.bytes()])
            );
            kernel!(
                &format!("decompress {width:?}"),
                backend.decompress(width, &bytes[..width.bytes()], &mut poly)
            );
        }
        kernel!("Poly1305 of 1,088 bytes", backend.poly1305(&[7; 32], &bytes));
        add_x25519(&mut suite, backend);
    }
    cases
}

/// Each way to multiply, whether or not this CPU chooses it.
fn add_x25519(suite: &mut Suite<'_>, backend: Backend) {
    static SCALAR: [u8; 32] = [7; 32];
    let point = Box::leak(Box::new(backend.x25519_base(&SCALAR)));
    let (base, ladder) = ((&SCALAR, Point::Base), (&SCALAR, Point::Encoded(point)));
    let mut out = [[0; 32]; 8];
    for (name, product) in
        [("X25519 fixed base, sequential", base), ("X25519 ladder, sequential", ladder)]
    {
        suite.each(name, "", [product; 8], move |&product| {
            backend.x25519_sequentially(&[product], &mut out[..1])
        });
    }
    if backend.has_x25519_lanes() {
        for (name, products) in [
            ("X25519 fixed base, in lanes", vec![base]),
            ("X25519 ladder, in lanes", vec![ladder]),
            ("X25519, four ladders side by side", vec![ladder; 4]),
            ("X25519, eight ladders side by side", vec![ladder; 8]),
        ] {
            suite.each(name, "", vec![products; 8], move |products| {
                backend.x25519_in_lanes(products, &mut out[..products.len()])
            });
        }
    }
}
