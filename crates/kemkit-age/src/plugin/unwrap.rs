//! `identity-v1`, which unwraps file keys.

use std::io::{self, Read, Write};

use kemkit::any::DecapsulationKey;
use kemkit_kernels::protect;
use secrecy::ExposeSecret;

use super::client::{Client, Identities, SECRET_STACK, malformed};
use crate::file_key::FileKey;
use crate::format::Stanza;
use crate::stanza::{self, Damaged};
use crate::strings::X_WING;
use crate::{Error, decode_identity, native};

/// Unwraps the file keys that are for the client's identities.
pub fn identity_v1(input: impl Read, output: impl Write) -> io::Result<()> {
    protect!(SECRET_STACK, || {
        let mut client = Client::new(input, output);
        match client.request(Request::take)? {
            Ok(request) => request.answer(&mut client)?,
            Err(cause) => client.refuse(&["internal".to_owned()], &cause)?,
        }
        client.finish()
    })
}

/// What the client sends in the first phase.
#[derive(Default)]
struct Request {
    identities: Identities,
    /// Each file's index, in rising order, with its stanzas.
    files: Vec<(usize, Vec<Stanza>)>,
}

impl Request {
    fn take(&mut self, tag: &str, mut args: Vec<String>, body: Vec<u8>) -> Result<(), String> {
        match (tag, args.len()) {
            ("add-identity", _) => self.identities.add(args, &body)?,
            ("recipient-stanza", 2..) => {
                let (index, tag) = (args.remove(0), args.remove(0));
                let number = index.parse().ok().filter(|n: &usize| n.to_string() == index);
                let number = number.ok_or_else(|| malformed("file index"))?;
                let stanza = Stanza { tag, args, body };
                match self.files.last_mut() {
                    Some((last, stanzas)) if *last == number => stanzas.push(stanza),
                    Some((last, _)) if *last > number => {
                        return Err("the client sent its files out of order".into());
                    }
                    _ => self.files.push((number, vec![stanza])),
                }
            }
            ("recipient-stanza", _) => return Err(malformed(tag)),
            // Grease, or an extension.
            _ => {}
        }
        Ok(())
    }

    fn answer(self, client: &mut Client<impl Read, impl Write>) -> io::Result<()> {
        let (mut keys, mut is_refused) = (Vec::new(), false);
        for (index, identity) in self.identities.iter().enumerate() {
            match decode_identity(identity) {
                Ok(key) => keys.push(key),
                Err(error) => {
                    client.refuse(&["identity".into(), index.to_string()], &error.to_string())?;
                    is_refused = true;
                }
            }
        }
        if is_refused {
            return Ok(());
        }
        for (file, stanzas) in self.files {
            match unwrap(&stanzas, &keys) {
                Some(Ok(key)) => {
                    client.ask("file-key", &[file.to_string()], key.expose_secret())?
                }
                Some(Err(Damaged(positions))) => {
                    for position in positions {
                        let subject = ["stanza".into(), file.to_string(), position.to_string()];
                        client.refuse(&subject, &Error::DamagedHeader.to_string())?;
                    }
                }
                None => {}
            }
        }
        Ok(())
    }
}

/// X-Wing keys come to the plugin from clients that lack age's own stanza for them, as rage 0.11 does.
fn unwrap(stanzas: &[Stanza], keys: &[DecapsulationKey]) -> Option<Result<FileKey, Damaged>> {
    stanza::unwrap(stanzas, keys).or_else(|| {
        let mut natives = keys.iter().filter(|key| key.algorithm() == X_WING);
        natives.find_map(|key| native::unwrap(stanzas, key)?.ok()).map(Ok)
    })
}
