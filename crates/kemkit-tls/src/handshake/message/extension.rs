//! Lists of extensions (RFC 8446, section 4.2).

use kemkit_wire::Writer;

use super::frame::Reader;
use crate::Error;

pub const SUPPORTED_GROUPS: u16 = 10;
pub const SIGNATURE_ALGORITHMS: u16 = 13;
pub const SUPPORTED_VERSIONS: u16 = 43;
pub const KEY_SHARE: u16 = 51;
pub const STORED_AUTH_KEY: u16 = 0xffa1;
pub const EARLY_AUTH: u16 = 0xffa2;

pub fn encode(out: &mut Vec<u8>, code: u16, body: impl FnOnce(&mut Vec<u8>)) {
    out.u16(code);
    out.nested::<2>(body);
}

/// The `wanted` extensions in `list`, and the code of another, if it has any.
pub fn decode<const N: usize>(
    mut list: Reader<'_>,
    wanted: [u16; N],
) -> Result<([Option<Reader<'_>>; N], Option<u16>), Error> {
    let (mut found, mut others, mut has_twins) = ([None; N], Vec::new(), false);
    while !list.is_empty() {
        let (code, body) = (list.u16()?, list.vector::<2>()?);
        match wanted.iter().position(|&wanted| wanted == code) {
            Some(i) => has_twins |= found[i].replace(body).is_some(),
            None => others.push(code),
        }
    }
    others.sort_unstable();
    if has_twins || others.windows(2).any(|pair| pair[0] == pair[1]) {
        return Err(Error::Illegal { what: "repetition of an extension" });
    }
    Ok((found, others.first().copied()))
}

/// Checks a list that must be empty, because we ask for no extension in its message.
pub fn decode_none(list: Reader<'_>) -> Result<(), Error> {
    refuse(decode(list, [])?.1)
}

pub fn refuse(unsolicited: Option<u16>) -> Result<(), Error> {
    unsolicited.map_or(Ok(()), |code| Err(Error::UnsolicitedExtension { code }))
}

pub fn require(body: Option<Reader<'_>>, code: u16) -> Result<Reader<'_>, Error> {
    body.ok_or(Error::MissingExtension { code })
}

/// The list in `supported_groups` or `signature_algorithms`.
pub fn code_points(body: Option<Reader<'_>>, code: u16) -> Result<Vec<u16>, Error> {
    require(body, code)?.last_vector::<2>()?.non_empty()?.u16s()
}
