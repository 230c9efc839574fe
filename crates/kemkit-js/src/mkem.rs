//! The functions of `mkem`.

use kemkit::OsRandom;
use kemkit::mkem::{Ciphertext, Setup};
use wasm_bindgen::prelude::*;

use crate::algorithm::from_code;
use crate::bytes::Bytes;
use crate::call;
use crate::error::{Failure, Result};
use crate::keys::{Encapsulation, PrivateKey, PublicKey};

/// A list of keys. wasm-bindgen's own would take the keys away from their owner.
#[wasm_bindgen]
pub struct PublicKeys(pub(crate) Vec<PublicKey>);

#[wasm_bindgen]
impl PublicKeys {
    pub fn empty() -> Result<PublicKeys> {
        call(|| Ok(Self(Vec::new())))
    }

    pub fn push(&mut self, key: &PublicKey) -> Result<()> {
        self.0.try_reserve(1).map_err(|_| Failure::out_of_memory())?;
        self.0.push(key.clone());
        Ok(())
    }
}

#[wasm_bindgen(js_name = mkemGenerate)]
pub fn generate(algorithm: u8, matrix_seed: &Bytes) -> Result<PrivateKey> {
    call(|| {
        let setup = Setup::from_matrix_seed(
            from_code(algorithm)?,
            &matrix_seed.read_short("matrix seed")?,
        )?;
        Ok(PrivateKey::new(setup.generate()?))
    })
}

#[wasm_bindgen(js_name = mkemEncapsulate)]
pub fn encapsulate(keys: &PublicKeys) -> Result<Encapsulation> {
    call(|| {
        let keys = keys.0.iter().map(|key| &*key.0);
        let (ciphertext, secret) = kemkit_handles::mkem::encapsulate(keys, &mut OsRandom)?;
        Encapsulation::new(ciphertext.as_bytes(), &secret)
    })
}

#[wasm_bindgen(js_name = mkemDecapsulate)]
pub fn decapsulate(key: &PrivateKey, ciphertext: &Bytes) -> Result<Bytes> {
    call(|| {
        let ciphertext = ciphertext.read()?;
        let whole = Ciphertext::from_bytes(key.secret.algorithm(), &ciphertext)?;
        Bytes::new(whole.decapsulate(key.secret.long_term()?)?.as_bytes())
    })
}

#[wasm_bindgen(js_name = mkemExtract)]
pub fn extract(algorithm: u8, ciphertext: &Bytes, index: usize) -> Result<Bytes> {
    call(|| {
        let ciphertext = ciphertext.read()?;
        let whole = Ciphertext::from_bytes(from_code(algorithm)?, &ciphertext)?;
        Bytes::new(&whole.extract(index).ok_or_else(|| {
            let last = whole.recipient_count() - 1;
            Failure::input(format_args!("index must be from 0 to {last} for this ciphertext"))
        })?)
    })
}
