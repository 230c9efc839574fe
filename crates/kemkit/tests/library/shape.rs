//! One program serves every KEM: only its `use` line and its parameters change.

use kemkit::etm::Poly1305;
use kemkit::frodo::Frodo640Aes;
use kemkit::mceliece::McEliece348864f;
use kemkit::mlkem::MlKem768;
use kemkit::{Error, etm, frodo, mceliece, mlkem, xwing};

macro_rules! same_shape {
    ($test:ident: $($module:ident)::+ <$($parameter:ty),*> $(, $seed:ident)?) => {
        #[test]
        fn $test() -> Result<(), Error> {
            use $($module)::+::{DecapsulationKey, EncapsulationKey, PreparedKey};
            type Key = DecapsulationKey<$($parameter),*>;
            let key = Key::generate()?;
            let public: &EncapsulationKey<$($parameter),*> = key.encapsulation_key();
            assert_eq!(&EncapsulationKey::from_bytes(public.as_bytes())?, public);
            let prepared: PreparedKey<$($parameter),*> = public.prepare();
            $(
                let seed: Option<&[u8]> = key.$seed();
                let (ciphertext, sent) = public.encapsulate()?;
                let again = Key::from_seed(seed.unwrap())?;
                assert_eq!(again.decapsulate(ciphertext.as_ref())?, sent);
            )?
            let (ciphertext, sent) = prepared.encapsulate()?;
            assert_eq!(key.decapsulate(ciphertext.as_ref())?, sent);
            Ok(())
        }
    };
}

same_shape!(ml_kem: mlkem<MlKem768>, seed);
same_shape!(x_wing: xwing<>, seed);
same_shape!(frodo_kem: frodo<Frodo640Aes>, seed);
same_shape!(classic_mceliece: mceliece<McEliece348864f>, seed);
same_shape!(mceliece_etm: mceliece::etm<McEliece348864f, Poly1305>, seed);
same_shape!(ml_kem_etm: etm<MlKem768, Poly1305>);
