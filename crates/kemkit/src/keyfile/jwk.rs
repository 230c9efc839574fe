//! JSON Web Keys (RFC 7517) of the type `AKP`, which holds a public key and a seed as base64url.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use base64ct::{Base64UrlUnpadded, Encoding};
use serde_json::value::RawValue;
use zeroize::Zeroizing;

use super::error::Error;
use super::file::{Form, Format, KeyFile};
use super::limits::MAX_JWK_LEN;
use super::{digits, foreign, private};
use crate::any::{Algorithm, DecapsulationKey, EncapsulationKey};

/// A JSON object whose values stay in the file's buffer, so that the parser neither copies a secret
/// nor quotes one in an error.
struct Object<'a>(BTreeMap<String, &'a RawValue>);

fn not_json(error: serde_json::Error) -> Error {
    Error::malformed(format_args!(
        "its JSON is wrong at line {}, column {}",
        error.line(),
        error.column()
    ))
}

impl<'a> Object<'a> {
    fn parse(json: &'a str) -> Result<Self, Error> {
        serde_json::from_str(json).map(Self).map_err(not_json)
    }

    /// A member that is public text.
    fn text(&self, name: &str) -> Result<String, Error> {
        let text = self.0.get(name).and_then(|value| serde_json::from_str(value.get()).ok());
        text.ok_or_else(|| Error::malformed(format_args!("its JWK has no \"{name}\"")))
    }

    /// A member that is base64url, which has no character that JSON must escape.
    fn bytes(&self, name: &str) -> Result<Option<Zeroizing<Vec<u8>>>, Error> {
        let Some(value) = self.0.get(name) else { return Ok(None) };
        let string = value.get().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let bytes = string.and_then(|string| {
            digits::decoded(string.trim_end_matches('=').as_bytes(), |digits, out| {
                Base64UrlUnpadded::decode(digits, out)
            })
        });
        bytes
            .map(Some)
            .ok_or_else(|| Error::malformed(format_args!("its JWK's \"{name}\" is not base64url")))
    }
}

/// Whether `text` is meant as a JWK or a set of them. Other JSON may have a PEM block in a string.
pub(super) fn is_one(text: &str) -> bool {
    text.trim_start().starts_with('{') && text.split('"').any(|piece| piece == "kty")
}

pub(super) fn decode(text: &str) -> Result<KeyFile, Error> {
    if text.len() > MAX_JWK_LEN {
        return Err(Error::Unsupported {
            found: format!("a JWK of over {} KiB", MAX_JWK_LEN >> 10),
        });
    }
    let mut object = Object::parse(text.trim())?;
    if let Some(set) = object.0.get("keys").copied() {
        let keys: Vec<&RawValue> = serde_json::from_str(set.get()).map_err(not_json)?;
        object = match keys[..] {
            [] => return Err(Error::malformed("there is no key in it")),
            [key] => Object::parse(key.get())?,
            _ => return Err(Error::SeveralKeys),
        };
    }
    let algorithm = algorithm_of(&object)?;
    let public = object.bytes("pub")?.ok_or_else(|| Error::malformed("its JWK has no \"pub\""))?;
    Ok(match object.bytes("priv")? {
        Some(seed) => {
            let key = (DecapsulationKey::from_seed(algorithm, &seed)?, Form::Seed);
            KeyFile::of_private(private::with_public_key(key, &public)?, Format::Jwk)
        }
        None => KeyFile::of_public(EncapsulationKey::from_bytes(algorithm, &public)?, Format::Jwk),
    })
}

fn algorithm_of(object: &Object<'_>) -> Result<Algorithm, Error> {
    let name = match object.text("kty")?.as_str() {
        "AKP" => object.text("alg")?,
        "OKP" => return Err(Error::named("a JWK of the curve", &object.text("crv")?)),
        other => return Err(Error::named("a JWK of the type", other)),
    };
    // JOSE may add the cipher that the secret is used with, as in ML-KEM-768+A192KW.
    let kem = name.split_once("+A").map_or(&*name, |(kem, _)| kem);
    let algorithm = Algorithm::from_name(kem).filter(|algorithm| algorithm.jwk_name().is_some());
    algorithm.ok_or_else(|| Error::named(foreign::UNKNOWN_ALGORITHM, &name))
}

/// The JWK of a public key, or with its `seed` that of the private key.
pub(super) fn encode(
    key: &EncapsulationKey,
    seed: Option<&[u8]>,
) -> Result<Zeroizing<Vec<u8>>, Error> {
    let name = key.algorithm().jwk_name().ok_or(Error::Unwritable {
        rule: "a JWK holds only ML-KEM, X-Wing, MLKEM768-P256 or MLKEM1024-P384",
    })?;
    let public = Base64UrlUnpadded::encode_string(key.as_bytes());
    let seed = seed.map(|seed| Zeroizing::new(Base64UrlUnpadded::encode_string(seed)));
    let [member, seed] = seed.as_ref().map_or([""; 2], |seed| [r#"","priv":""#, seed]);
    // Nothing here needs an escape, and `concat` allocates once where a serializer would grow its buffer.
    let pieces = [r#"{"kty":"AKP","alg":""#, name, r#"","pub":""#, &public, member, seed, "\"}\n"];
    Ok(pieces.concat().into_bytes().into())
}
