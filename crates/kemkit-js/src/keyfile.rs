//! Reading and writing key files.

use kemkit::OsRandom;
use kemkit::keyfile::{self, Encoding, ExportOptions, Form, KeyFile, ReadOptions};
use wasm_bindgen::prelude::*;

use crate::algorithm::from_code;
use crate::bytes::Bytes;
use crate::call;
use crate::error::{Failure, Result};
use crate::keys::{PrivateKey, PublicKey};

fn read(file: &Bytes, password: Option<Bytes>, algorithm: Option<u8>) -> Result<KeyFile> {
    let password = password.as_ref().map(Bytes::read).transpose()?;
    let mut options = ReadOptions::default();
    options.algorithm = algorithm.map(from_code).transpose()?;
    options.password = password.as_deref();
    Ok(keyfile::read(&file.read_short("file")?, &options)?)
}

#[wasm_bindgen(js_name = loadPrivateKey)]
pub fn load_private_key(
    file: &Bytes,
    password: Option<Bytes>,
    algorithm: Option<u8>,
) -> Result<PrivateKey> {
    call(|| Ok(PrivateKey::new(read(file, password, algorithm)?.decapsulation_key()?)))
}

#[wasm_bindgen(js_name = loadPublicKey)]
pub fn load_public_key(file: &Bytes, algorithm: Option<u8>) -> Result<PublicKey> {
    call(|| Ok(read(file, None, algorithm)?.encapsulation_key().into()))
}

fn export_options(encoding: &str) -> Result<ExportOptions> {
    let mut options = ExportOptions::default();
    options.encoding = match encoding {
        "pem" => Encoding::Pem,
        "der" => Encoding::Der,
        "jwk" => Encoding::Jwk,
        _ => return Err(Failure::input(r#"encoding must be "pem", "der" or "jwk""#)),
    };
    Ok(options)
}

#[wasm_bindgen(js_name = exportPublicKey)]
pub fn export_public_key(key: &PublicKey, encoding: &str) -> Result<Bytes> {
    call(|| Bytes::new(&keyfile::export_public(key.0.plain(), &export_options(encoding)?)?))
}

#[wasm_bindgen(js_name = exportPrivateKey)]
pub fn export_private_key(
    key: &PrivateKey,
    encoding: &str,
    form: Option<String>,
    password: Option<Bytes>,
) -> Result<Bytes> {
    call(|| {
        let (key, options) = (key.secret.long_term()?, export_options(encoding)?);
        let form = match form.as_deref() {
            None => options.default_form(key),
            Some("seed") => Form::Seed,
            Some("expanded") => Form::Expanded,
            Some("both") => Form::Both,
            _ => return Err(Failure::input(r#"form must be "seed", "expanded" or "both""#)),
        };
        let Some(password) = password else {
            return Bytes::new(&keyfile::export_private(key, form, &options)?);
        };
        let password = password.read()?;
        Bytes::new(&keyfile::export_encrypted(key, form, &options, &password, &mut OsRandom)?)
    })
}
