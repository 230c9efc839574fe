//! The table of algorithms. Everything that chooses a KEM by its name or an identifier reads it.

use super::row::{Row, Status};
#[cfg(feature = "etm")]
use crate::etm::{Cmac, Gmac, Kmac256, MlKemEtm, Poly1305};
#[cfg(feature = "frodo")]
use crate::frodo::{self, FrodoKem};
use crate::mlkem::{MlKem, MlKem512, MlKem768, MlKem1024};
#[cfg(feature = "ntru")]
use crate::ntru::NtruHps2048509;
#[cfg(feature = "saber")]
use crate::saber::Saber;
#[cfg(feature = "xwing")]
use crate::transform::hybrid::{Hybrid, standard};
#[cfg(feature = "mkem")]
use crate::transform::multi::schemes;
#[cfg(feature = "mceliece")]
use crate::{mac::Mac, mceliece::*, transform::etm::EncryptThenMac};

/// The rows, grouped by the feature that they need.
#[rustfmt::skip]
pub(super) static TABLE: &[&[Row]] = &[
    &[
        Row::long_term::<MlKem<MlKem512>>(0x01, "ML-KEM-512", Status::Standard)
            .oid("2.16.840.1.101.3.4.4.1").hpke_id(0x0040).jwk("ML-KEM-512"),
        Row::long_term::<MlKem<MlKem768>>(0x02, "ML-KEM-768", Status::Standard)
            .oid("2.16.840.1.101.3.4.4.2").hpke_id(0x0041).jwk("ML-KEM-768"),
        Row::long_term::<MlKem<MlKem1024>>(0x03, "ML-KEM-1024", Status::Standard).category_5()
            .oid("2.16.840.1.101.3.4.4.3").hpke_id(0x0042).jwk("ML-KEM-1024"),
    ],
    #[cfg(feature = "xwing")]
    &[
        Row::long_term::<Hybrid<standard::XWing>>(0x08, "X-Wing", Status::Draft)
            .aliases(&["MLKEM768-X25519", "XWingMLKEM768X25519"]).oid("1.3.6.1.4.1.62253.25722").hpke_id(0x647a).jwk("MLKEM768-X25519")
            .plain_uses(x_wing_plain_uses),
    ],
    #[cfg(feature = "nist_curves")]
    &[
        Row::long_term::<Hybrid<standard::MlKem768P256>>(0x09, "MLKEM768-P256", Status::Draft)
            .hpke_id(0x0050).jwk("MLKEM768-P256"),
        Row::long_term::<Hybrid<standard::MlKem1024P384>>(0x0a, "MLKEM1024-P384", Status::Draft).category_5()
            .hpke_id(0x0051).jwk("MLKEM1024-P384"),
    ],
    #[cfg(feature = "etm")]
    &[
        Row::single_use::<MlKemEtm<MlKem512, Poly1305>>(0x10, "ML-KEM-EtM-512-Poly1305", Status::Research),
        Row::single_use::<MlKemEtm<MlKem512, Gmac>>(0x11, "ML-KEM-EtM-512-GMAC", Status::Research),
        Row::single_use::<MlKemEtm<MlKem512, Cmac>>(0x12, "ML-KEM-EtM-512-CMAC", Status::Research),
        Row::single_use::<MlKemEtm<MlKem512, Kmac256>>(0x13, "ML-KEM-EtM-512-KMAC256", Status::Research),
        Row::single_use::<MlKemEtm<MlKem768, Poly1305>>(0x14, "ML-KEM-EtM-768-Poly1305", Status::Research),
        Row::single_use::<MlKemEtm<MlKem768, Gmac>>(0x15, "ML-KEM-EtM-768-GMAC", Status::Research),
        Row::single_use::<MlKemEtm<MlKem768, Cmac>>(0x16, "ML-KEM-EtM-768-CMAC", Status::Research),
        Row::single_use::<MlKemEtm<MlKem768, Kmac256>>(0x17, "ML-KEM-EtM-768-KMAC256", Status::Research),
        Row::single_use::<MlKemEtm<MlKem1024, Poly1305>>(0x18, "ML-KEM-EtM-1024-Poly1305", Status::Research).category_5(),
        Row::single_use::<MlKemEtm<MlKem1024, Gmac>>(0x19, "ML-KEM-EtM-1024-GMAC", Status::Research).category_5(),
        Row::single_use::<MlKemEtm<MlKem1024, Cmac>>(0x1a, "ML-KEM-EtM-1024-CMAC", Status::Research).category_5(),
        Row::single_use::<MlKemEtm<MlKem1024, Kmac256>>(0x1b, "ML-KEM-EtM-1024-KMAC256", Status::Research).category_5(),
    ],
    #[cfg(feature = "frodo")]
    &[
        Row::long_term::<FrodoKem<frodo::Frodo640Aes>>(0x20, "FrodoKEM-640-AES", Status::Specification),
        Row::long_term::<FrodoKem<frodo::Frodo640Shake>>(0x21, "FrodoKEM-640-SHAKE", Status::Specification),
        Row::long_term::<FrodoKem<frodo::Frodo976Aes>>(0x22, "FrodoKEM-976-AES", Status::Specification)
            .iso_oid("1.0.18033.2.2.7.5"),
        Row::long_term::<FrodoKem<frodo::Frodo976Shake>>(0x23, "FrodoKEM-976-SHAKE", Status::Specification)
            .iso_oid("1.0.18033.2.2.7.1"),
        Row::long_term::<FrodoKem<frodo::Frodo1344Aes>>(0x24, "FrodoKEM-1344-AES", Status::Specification).category_5()
            .iso_oid("1.0.18033.2.2.7.6"),
        Row::long_term::<FrodoKem<frodo::Frodo1344Shake>>(0x25, "FrodoKEM-1344-SHAKE", Status::Specification).category_5()
            .iso_oid("1.0.18033.2.2.7.2"),
    ],
    #[cfg(feature = "saber")]
    &[
        Row::long_term::<Saber<2>>(0x28, "LightSaber", Status::Specification),
        Row::long_term::<Saber<3>>(0x29, "Saber", Status::Specification),
        Row::long_term::<Saber<4>>(0x2a, "FireSaber", Status::Specification).category_5(),
    ],
    #[cfg(feature = "ntru")]
    &[
        Row::long_term::<NtruHps2048509>(0x2c, "NTRU-HPS-2048-509", Status::Specification),
    ],
    #[cfg(feature = "mceliece")]
    &[
        mceliece::<McEliece348864>(0x40, "mceliece348864"),
        mceliece::<McEliece348864f>(0x41, "mceliece348864f"),
        mceliece::<McEliece460896>(0x42, "mceliece460896").iso_oid("1.0.18033.2.2.6.1"),
        mceliece::<McEliece460896f>(0x43, "mceliece460896f").iso_oid("1.0.18033.2.2.6.2"),
        mceliece::<McEliece6688128>(0x44, "mceliece6688128").iso_oid("1.0.18033.2.2.6.5"),
        mceliece::<McEliece6688128f>(0x45, "mceliece6688128f").iso_oid("1.0.18033.2.2.6.6"),
        mceliece::<McEliece6960119>(0x46, "mceliece6960119").iso_oid("1.0.18033.2.2.6.9"),
        mceliece::<McEliece6960119f>(0x47, "mceliece6960119f").iso_oid("1.0.18033.2.2.6.10"),
        mceliece::<McEliece8192128>(0x48, "mceliece8192128").iso_oid("1.0.18033.2.2.6.13"),
        mceliece::<McEliece8192128f>(0x49, "mceliece8192128f").iso_oid("1.0.18033.2.2.6.14"),
        mceliece_etm::<McEliece348864, Poly1305>(0x50, "mceliece348864-EtM-Poly1305"),
        mceliece_etm::<McEliece348864, Gmac>(0x51, "mceliece348864-EtM-GMAC"),
        mceliece_etm::<McEliece348864, Cmac>(0x52, "mceliece348864-EtM-CMAC"),
        mceliece_etm::<McEliece348864, Kmac256>(0x53, "mceliece348864-EtM-KMAC256"),
        mceliece_etm::<McEliece348864f, Poly1305>(0x54, "mceliece348864f-EtM-Poly1305"),
        mceliece_etm::<McEliece348864f, Gmac>(0x55, "mceliece348864f-EtM-GMAC"),
        mceliece_etm::<McEliece348864f, Cmac>(0x56, "mceliece348864f-EtM-CMAC"),
        mceliece_etm::<McEliece348864f, Kmac256>(0x57, "mceliece348864f-EtM-KMAC256"),
        mceliece_etm::<McEliece460896, Poly1305>(0x58, "mceliece460896-EtM-Poly1305"),
        mceliece_etm::<McEliece460896, Gmac>(0x59, "mceliece460896-EtM-GMAC"),
        mceliece_etm::<McEliece460896, Cmac>(0x5a, "mceliece460896-EtM-CMAC"),
        mceliece_etm::<McEliece460896, Kmac256>(0x5b, "mceliece460896-EtM-KMAC256"),
        mceliece_etm::<McEliece460896f, Poly1305>(0x5c, "mceliece460896f-EtM-Poly1305"),
        mceliece_etm::<McEliece460896f, Gmac>(0x5d, "mceliece460896f-EtM-GMAC"),
        mceliece_etm::<McEliece460896f, Cmac>(0x5e, "mceliece460896f-EtM-CMAC"),
        mceliece_etm::<McEliece460896f, Kmac256>(0x5f, "mceliece460896f-EtM-KMAC256"),
        mceliece_etm::<McEliece6688128, Poly1305>(0x60, "mceliece6688128-EtM-Poly1305"),
        mceliece_etm::<McEliece6688128, Gmac>(0x61, "mceliece6688128-EtM-GMAC"),
        mceliece_etm::<McEliece6688128, Cmac>(0x62, "mceliece6688128-EtM-CMAC"),
        mceliece_etm::<McEliece6688128, Kmac256>(0x63, "mceliece6688128-EtM-KMAC256"),
        mceliece_etm::<McEliece6688128f, Poly1305>(0x64, "mceliece6688128f-EtM-Poly1305"),
        mceliece_etm::<McEliece6688128f, Gmac>(0x65, "mceliece6688128f-EtM-GMAC"),
        mceliece_etm::<McEliece6688128f, Cmac>(0x66, "mceliece6688128f-EtM-CMAC"),
        mceliece_etm::<McEliece6688128f, Kmac256>(0x67, "mceliece6688128f-EtM-KMAC256"),
        mceliece_etm::<McEliece6960119, Poly1305>(0x68, "mceliece6960119-EtM-Poly1305"),
        mceliece_etm::<McEliece6960119, Gmac>(0x69, "mceliece6960119-EtM-GMAC"),
        mceliece_etm::<McEliece6960119, Cmac>(0x6a, "mceliece6960119-EtM-CMAC"),
        mceliece_etm::<McEliece6960119, Kmac256>(0x6b, "mceliece6960119-EtM-KMAC256"),
        mceliece_etm::<McEliece6960119f, Poly1305>(0x6c, "mceliece6960119f-EtM-Poly1305"),
        mceliece_etm::<McEliece6960119f, Gmac>(0x6d, "mceliece6960119f-EtM-GMAC"),
        mceliece_etm::<McEliece6960119f, Cmac>(0x6e, "mceliece6960119f-EtM-CMAC"),
        mceliece_etm::<McEliece6960119f, Kmac256>(0x6f, "mceliece6960119f-EtM-KMAC256"),
        mceliece_etm::<McEliece8192128, Poly1305>(0x70, "mceliece8192128-EtM-Poly1305"),
        mceliece_etm::<McEliece8192128, Gmac>(0x71, "mceliece8192128-EtM-GMAC"),
        mceliece_etm::<McEliece8192128, Cmac>(0x72, "mceliece8192128-EtM-CMAC"),
        mceliece_etm::<McEliece8192128, Kmac256>(0x73, "mceliece8192128-EtM-KMAC256"),
        mceliece_etm::<McEliece8192128f, Poly1305>(0x74, "mceliece8192128f-EtM-Poly1305"),
        mceliece_etm::<McEliece8192128f, Gmac>(0x75, "mceliece8192128f-EtM-GMAC"),
        mceliece_etm::<McEliece8192128f, Cmac>(0x76, "mceliece8192128f-EtM-CMAC"),
        mceliece_etm::<McEliece8192128f, Kmac256>(0x77, "mceliece8192128f-EtM-KMAC256"),
    ],
    #[cfg(feature = "mkem")]
    &[
        Row::multi_recipient::<schemes::Lattice<MlKem512>>(0x30, "mKEM-512", Status::Research),
        Row::multi_recipient::<schemes::Lattice<MlKem768>>(0x31, "mKEM-768", Status::Research),
        Row::multi_recipient::<schemes::Lattice<MlKem1024>>(0x32, "mKEM-1024", Status::Research).category_5(),
        Row::multi_recipient::<schemes::NestedX25519>(0x33, "mKEM-768-X25519", Status::Research),
    ],
    #[cfg(all(feature = "mkem", feature = "frodo"))]
    &[
        Row::multi_recipient::<schemes::Frodo<frodo::Frodo640Aes>>(0x34, "mKEM-Frodo-640", Status::Research),
        Row::multi_recipient::<schemes::Frodo<frodo::Frodo976Aes>>(0x35, "mKEM-Frodo-976", Status::Research),
        Row::multi_recipient::<schemes::Frodo<frodo::Frodo1344Aes>>(0x36, "mKEM-Frodo-1344", Status::Research).category_5(),
    ],
    #[cfg(all(feature = "mkem", feature = "saber"))]
    &[
        Row::multi_recipient::<schemes::Saber<2>>(0x38, "mKEM-LightSaber", Status::Research),
        Row::multi_recipient::<schemes::Saber<3>>(0x39, "mKEM-Saber", Status::Research),
        Row::multi_recipient::<schemes::Saber<4>>(0x3a, "mKEM-FireSaber", Status::Research).category_5(),
    ],
    #[cfg(feature = "csidh")]
    &[
        Row::multi_recipient::<schemes::Csidh512>(0x37, "mKEM-CSIDH-512", Status::Research).warning(CSIDH_DISPUTED),
    ],
];

/// X25519's table, on a back end that builds one, takes as long as three ladders.
#[cfg(feature = "xwing")]
fn x_wing_plain_uses() -> u32 {
    if kemkit_kernels::Backend::current().has_x25519_lanes() { 3 } else { 1 }
}

#[cfg(feature = "csidh")]
const CSIDH_DISPUTED: &str = "CSIDH-512's strength against a quantum computer is disputed: published \
    estimates put it well below NIST's category 1. Use it only for research";

#[cfg(feature = "mceliece")]
const MCELIECE_ATTACKS: &str = "Classic McEliece is under attack: key recovery published in 2026 is \
    conjectured to put every parameter set below NIST's category 1. Do not choose it for new keys";

#[cfg(feature = "mceliece")]
const fn mceliece<P: Params>(code: u8, name: &'static str) -> Row {
    Row::long_term::<McEliece<P>>(code, name, Status::Specification).warning(MCELIECE_ATTACKS)
}

#[cfg(feature = "mceliece")]
const fn mceliece_etm<P: Params, M: Mac>(code: u8, name: &'static str) -> Row {
    Row::long_term::<EncryptThenMac<Goppa<P>, M>>(code, name, Status::Research)
        .warning(MCELIECE_ATTACKS)
}
