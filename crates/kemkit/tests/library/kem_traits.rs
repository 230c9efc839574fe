//! Code that is generic over RustCrypto's traits cannot tell our KEMs from RustCrypto's.

use std::convert::Infallible;

use kem::common::rand_core::{TryCryptoRng, TryRng, utils};
use kem::{Encapsulate, EncapsulationKey, Kem, KeyExport, TryDecapsulate, TryKeyInit};
use kemkit::kem_0_3::{MlKem512, MlKem768, MlKem1024, XWing};
use kemkit_testing::Stream;

struct Seeded(Stream);

impl TryCryptoRng for Seeded {}

impl TryRng for Seeded {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        utils::next_word_via_fill(self)
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        utils::next_word_via_fill(self)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.0.fill(bytes);
        Ok(())
    }
}

fn exchange<K: Kem>() -> [Vec<u8>; 3] {
    let mut rng = Seeded(Stream::new("traits"));
    let (key, public) = K::generate_keypair_from_rng(&mut rng);
    let bytes = public.to_bytes();
    let (ciphertext, sent) =
        EncapsulationKey::<K>::new(&bytes).unwrap().encapsulate_with_rng(&mut rng);
    assert_eq!(key.try_decapsulate(&ciphertext).unwrap(), sent);
    assert!(EncapsulationKey::<K>::new_from_slice(&vec![0xff; bytes.len()]).is_err());
    [bytes.to_vec(), ciphertext.to_vec(), sent.to_vec()]
}

#[test]
fn seeded_exchanges_equal_rustcryptos() {
    assert_eq!(exchange::<MlKem512>(), exchange::<ml_kem::MlKem512>());
    assert_eq!(exchange::<MlKem768>(), exchange::<ml_kem::MlKem768>());
    assert_eq!(exchange::<MlKem1024>(), exchange::<ml_kem::MlKem1024>());
    assert_eq!(exchange::<XWing>(), exchange::<x_wing::XWingKem>());
}
