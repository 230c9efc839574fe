//! Bech32 (BIP 173, without its limit on the length) for recipients. They are public and come in long
//! lists, so they take the `bech32` crate's quick code with tables.

use bech32::primitives::decode::CheckedHrpstring;
use bech32::{Bech32, Checksum, Hrp};
use zeroize::Zeroizing;

enum Unlimited {}

impl Checksum for Unlimited {
    type MidstateRepr = u32;
    type CorrectionField = <Bech32 as Checksum>::CorrectionField;
    const ROOT_GENERATOR: Self::CorrectionField = Bech32::ROOT_GENERATOR;
    const ROOT_EXPONENTS: std::ops::RangeInclusive<usize> = Bech32::ROOT_EXPONENTS;
    const CODE_LENGTH: usize = usize::MAX;
    const CHECKSUM_LENGTH: usize = Bech32::CHECKSUM_LENGTH;
    const GENERATOR_SH: [u32; 5] = Bech32::GENERATOR_SH;
    const TARGET_RESIDUE: u32 = Bech32::TARGET_RESIDUE;
}

pub(crate) fn encode(prefix: Hrp, bytes: &[u8]) -> String {
    bech32::encode_lower::<Unlimited>(prefix, bytes).expect("no string is too long")
}

pub(crate) fn decode(text: &str) -> Option<(Hrp, Zeroizing<Vec<u8>>)> {
    let checked = CheckedHrpstring::new::<Unlimited>(text).ok()?;
    // Without this, several strings would stand for one key.
    checked.validate_segwit_padding().ok()?;
    Some((checked.hrp(), Vec::from_iter(checked.byte_iter()).into()))
}
