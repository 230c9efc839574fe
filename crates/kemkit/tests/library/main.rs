//! The library through its public API. One program, because each takes long to link.

mod any;
mod csidh;
mod encodings;
mod etm;
mod frodo;
mod hpke;
mod kem_traits;
mod kex;
mod keyfile;
mod mceliece;
mod mkem;
mod mlkem;
mod names;
mod nist_hybrids;
mod shape;
mod transform;
mod xwing;

/// Calls a generic function for each parameter set.
macro_rules! each_set {
    ($function:ident $(, $extra:ty)?) => {{
        $function::<kemkit::mlkem::MlKem512 $(, $extra)?>();
        $function::<kemkit::mlkem::MlKem768 $(, $extra)?>();
        $function::<kemkit::mlkem::MlKem1024 $(, $extra)?>();
    }};
}
use each_set;

fn algorithm(name: &str) -> kemkit::any::Algorithm {
    name.parse().unwrap()
}

/// A DER value.
fn tlv(tag: u8, value: &[u8]) -> Vec<u8> {
    let len = value.len().to_be_bytes();
    let len = &len[len.iter().position(|&byte| byte != 0).unwrap_or(len.len() - 1)..];
    let long_form = if value.len() < 128 { vec![] } else { vec![0x80 + len.len() as u8] };
    [&[tag][..], &long_form, len, value].concat()
}

/// Every algorithm but Classic McEliece and CSIDH, whose keys are slow to make.
fn lattice_algorithms() -> impl Iterator<Item = kemkit::any::Algorithm> {
    let is_slow = |name: &str| name.starts_with("mceliece") || name == csidh::NAME;
    kemkit::any::Algorithm::all().filter(move |algorithm| !is_slow(algorithm.name()))
}

/// Those, CSIDH, and the quickest Classic McEliece set with and without encrypt-then-MAC.
fn quick_algorithms() -> impl Iterator<Item = kemkit::any::Algorithm> {
    lattice_algorithms()
        .chain([csidh::NAME, "mceliece348864f", "mceliece348864f-EtM-GMAC"].map(algorithm))
}
