//! The keys behind `PrivateKey` and `PublicKey`.

use std::rc::Rc;

use kemkit::any::{DecapsulationKey, EncapsulationKey};
use kemkit::{Error, OsRandom, SharedSecret};
use wasm_bindgen::prelude::*;

use crate::algorithm::from_code;
use crate::bytes::Bytes;
use crate::call;
use crate::error::{Failure, Result};

#[wasm_bindgen(raw_module = "../host.js")]
extern "C" {
    #[wasm_bindgen(typescript_type = "import('../encapsulation.js').Encapsulation")]
    pub type Encapsulation;

    #[wasm_bindgen(js_name = makeEncapsulation)]
    fn make_encapsulation(ciphertext: Bytes, secret: Bytes) -> Encapsulation;
}

impl Encapsulation {
    pub fn new(ciphertext: &[u8], secret: &SharedSecret) -> Result<Self> {
        Ok(make_encapsulation(Bytes::new(ciphertext)?, Bytes::new(secret.as_bytes())?))
    }
}

/// Clones share one key, so that their uses add up to preparing it.
#[wasm_bindgen]
#[derive(Clone)]
pub struct PublicKey(pub(crate) Rc<kemkit_handles::PublicKey>);

impl From<EncapsulationKey> for PublicKey {
    fn from(key: EncapsulationKey) -> Self {
        Self(Rc::new(key.into()))
    }
}

#[wasm_bindgen]
impl PublicKey {
    #[wasm_bindgen(js_name = fromBytes)]
    pub fn from_bytes(algorithm: u8, bytes: &Bytes) -> Result<PublicKey> {
        call(|| {
            Ok(EncapsulationKey::from_bytes(from_code(algorithm)?, &bytes.read_short("key")?)?
                .into())
        })
    }

    pub fn algorithm(&self) -> u8 {
        self.0.plain().algorithm().code()
    }

    pub fn bytes(&self) -> Result<Bytes> {
        Bytes::new(self.0.plain().as_bytes())
    }

    pub fn fingerprint(&self) -> Result<Bytes> {
        Bytes::new(&self.0.plain().fingerprint())
    }

    pub fn equals(&self, other: &PublicKey) -> bool {
        self.0.plain() == other.0.plain()
    }

    pub fn encapsulate(&self) -> Result<Encapsulation> {
        call(|| {
            let (ciphertext, secret) = self.0.for_encapsulation().encapsulate()?;
            Encapsulation::new(&ciphertext, &secret)
        })
    }
}

#[wasm_bindgen]
pub struct PrivateKey {
    pub(crate) secret: kemkit_handles::PrivateKey,
    public: PublicKey,
}

impl PrivateKey {
    pub fn new(secret: impl Into<kemkit_handles::PrivateKey>) -> Self {
        let secret = secret.into();
        Self { public: secret.public().into(), secret }
    }
}

#[wasm_bindgen]
impl PrivateKey {
    pub fn generate(algorithm: u8) -> Result<PrivateKey> {
        let algorithm = from_code(algorithm)?;
        call(|| Ok(Self::new(kemkit_handles::PrivateKey::generate(algorithm, &mut OsRandom)?)))
    }

    #[wasm_bindgen(js_name = fromSeed)]
    pub fn from_seed(algorithm: u8, seed: &Bytes) -> Result<PrivateKey> {
        call(|| {
            Ok(Self::new(DecapsulationKey::from_seed(
                from_code(algorithm)?,
                &seed.read_short("seed")?,
            )?))
        })
    }

    #[wasm_bindgen(js_name = fromExpanded)]
    pub fn from_expanded(algorithm: u8, bytes: &Bytes) -> Result<PrivateKey> {
        let algorithm = from_code(algorithm)?;
        call(|| {
            Ok(Self::new(DecapsulationKey::from_expanded(algorithm, &bytes.read_short("key")?)?))
        })
    }

    pub fn algorithm(&self) -> u8 {
        self.secret.algorithm().code()
    }

    #[wasm_bindgen(js_name = publicKey)]
    pub fn public_key(&self) -> Result<PublicKey> {
        call(|| Ok(self.public.clone()))
    }

    pub fn decapsulate(&self, ciphertext: &Bytes) -> Result<Bytes> {
        call(|| match self.secret.decapsulate(&ciphertext.read_short("ciphertext")?)? {
            #[cfg(feature = "full")]
            Err(error @ Error::CiphertextLength { expected, actual })
                if self.secret.algorithm().is_multi_recipient() && actual > expected =>
            {
                let advice = "mkem.decapsulate() takes a ciphertext for many recipients";
                Err(Failure::input(format_args!("{error}; {advice}")))
            }
            secret => Bytes::new(secret?.as_bytes()),
        })
    }

    pub fn seed(&self) -> Result<Bytes> {
        let missing = || Failure::input("the key was read in the expanded form, and has no seed");
        Bytes::new(self.secret.long_term()?.seed().ok_or_else(missing)?)
    }

    pub fn expanded(&self) -> Result<Bytes> {
        call(|| Bytes::new(&self.secret.long_term()?.to_expanded().ok_or(Error::NoExpandedForm)?))
    }
}
