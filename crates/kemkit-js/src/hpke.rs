//! HPKE's single messages and contexts.

use kemkit::hpke::{self, Psk, Suite};
use kemkit_handles::hpke::{AEADS, KDFS, receiving_key, suite_named};
use wasm_bindgen::prelude::*;

use crate::bytes::Bytes;
use crate::call;
use crate::error::{Failure, Result};
use crate::keys::{PrivateKey, PublicKey};

fn parse_suite(name: &str) -> Result<Suite> {
    suite_named(name).ok_or_else(|| {
        let kdfs = KDFS.map(|(name, _)| name).join(", ");
        let aeads = AEADS.map(|(name, _)| name).join(", ");
        Failure::input(format_args!(
            "suite must be KDF-AEAD, with one of {kdfs} and one of {aeads}"
        ))
    })
}

/// Runs `set_up` with the pre-shared key, if either half of one is given.
fn with_psk<T>(
    key: Option<Bytes>,
    id: Option<Bytes>,
    set_up: impl FnOnce(Option<Psk>) -> Result<T>,
) -> Result<T> {
    match (key, id) {
        (None, None) => set_up(None),
        (Some(key), Some(id)) => set_up(Some(Psk::new(&key.read()?, &id.read()?)?)),
        _ => Err(Failure::input("psk and pskId must be given together")),
    }
}

fn exported(
    len: usize,
    export: impl FnOnce(&mut [u8]) -> Result<(), hpke::Error>,
) -> Result<Bytes> {
    // No KDF gives more, so a longer request is refused before anything is allocated.
    if len > usize::from(u16::MAX) {
        return Err(Failure::input("an export has at most 65535 bytes"));
    }
    let mut secret = vec![0; len];
    export(&mut secret)?;
    Bytes::new(&secret)
}

#[wasm_bindgen(js_name = hpkeSeal)]
pub fn seal(
    key: &PublicKey,
    suite: &str,
    info: &Bytes,
    aad: &Bytes,
    text: &Bytes,
) -> Result<Bytes> {
    call(|| {
        let (suite, key) = (parse_suite(suite)?, key.0.for_encapsulation());
        Bytes::new(&hpke::seal(key, suite, &info.read()?, &aad.read()?, &text.read()?)?)
    })
}

#[wasm_bindgen(js_name = hpkeOpen)]
pub fn open(
    key: &PrivateKey,
    suite: &str,
    info: &Bytes,
    aad: &Bytes,
    text: &Bytes,
) -> Result<Bytes> {
    call(|| {
        let (suite, key) = (parse_suite(suite)?, receiving_key(&key.secret)?);
        Bytes::new(&hpke::open(key, suite, &info.read()?, &aad.read()?, &text.read()?)?)
    })
}

#[wasm_bindgen]
pub struct HpkeSender {
    enc: Vec<u8>,
    context: hpke::Sender,
}

#[wasm_bindgen]
impl HpkeSender {
    #[wasm_bindgen(js_name = setUp)]
    pub fn set_up(
        key: &PublicKey,
        suite: &str,
        info: &Bytes,
        psk: Option<Bytes>,
        psk_id: Option<Bytes>,
    ) -> Result<HpkeSender> {
        call(|| {
            let (suite, key) = (parse_suite(suite)?, key.0.for_encapsulation());
            let (enc, context) = with_psk(psk, psk_id, |psk| {
                Ok(hpke::Sender::new(key, suite, &info.read()?, psk)?)
            })?;
            Ok(Self { enc, context })
        })
    }

    pub fn enc(&self) -> Result<Bytes> {
        Bytes::new(&self.enc)
    }

    pub fn seal(&mut self, aad: &Bytes, plaintext: &Bytes) -> Result<Bytes> {
        call(|| Bytes::new(&self.context.seal(&aad.read()?, &plaintext.read()?)?))
    }

    #[wasm_bindgen(js_name = exportSecret)]
    pub fn export(&self, context: &Bytes, len: usize) -> Result<Bytes> {
        call(|| {
            let context = context.read()?;
            exported(len, |secret| self.context.export(&context, secret))
        })
    }
}

#[wasm_bindgen]
pub struct HpkeReceiver(hpke::Receiver);

#[wasm_bindgen]
impl HpkeReceiver {
    #[wasm_bindgen(js_name = setUp)]
    pub fn set_up(
        key: &PrivateKey,
        enc: &Bytes,
        suite: &str,
        info: &Bytes,
        psk: Option<Bytes>,
        psk_id: Option<Bytes>,
    ) -> Result<HpkeReceiver> {
        call(|| {
            let (suite, key) = (parse_suite(suite)?, receiving_key(&key.secret)?);
            with_psk(psk, psk_id, |psk| {
                Ok(Self(hpke::Receiver::new(
                    key,
                    suite,
                    &info.read()?,
                    psk,
                    &enc.read_short("enc")?,
                )?))
            })
        })
    }

    pub fn open(&mut self, aad: &Bytes, sealed: &Bytes) -> Result<Bytes> {
        call(|| Bytes::new(&self.0.open(&aad.read()?, &sealed.read()?)?))
    }

    #[wasm_bindgen(js_name = exportSecret)]
    pub fn export(&self, context: &Bytes, len: usize) -> Result<Bytes> {
        call(|| {
            let context = context.read()?;
            exported(len, |secret| self.0.export(&context, secret))
        })
    }
}
