//! An age file: its header, our stanzas, and its armor.

#![no_main]

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::Mutex;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use fuzz_age::{KEYS, PLAIN, files};
use fuzz_support::{check_message, fuzz_target, sow};
use kemkit_age::Error;

const BEGIN: &str = "-----BEGIN AGE ENCRYPTED FILE-----";
const END: &str = "-----END AGE ENCRYPTED FILE-----";

/// The files that have opened, by their last tags.
static OPENED: Mutex<BTreeMap<[u8; 16], Vec<u8>>> = Mutex::new(BTreeMap::new());

fn seeds() -> Vec<Vec<u8>> {
    let forms = files().into_iter().flat_map(|file| {
        let lines = file.chunks(48).map(|line| BASE64_STANDARD.encode(line) + "\n");
        let armored = format!("{BEGIN}\n{}{END}\n", String::from_iter(lines));
        let mail = format!("Hello,\r\n {}Bye", armored.replace('\n', "\r\n "));
        [file, armored.into(), mail.into()]
    });
    let passphrase = format!("age-encryption.org/v1\n-> scrypt A 1\n\n--- {:A<43}\n{:16}", "", "");
    forms.chain([passphrase.into()]).collect()
}

/// Another reading of the armor, which takes only canonical base64.
fn binary(input: &[u8]) -> Vec<u8> {
    if input.starts_with(b"age-encryption.org/") {
        return input.to_vec();
    }
    let mut text = Vec::new();
    let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
    decoder.utf8_passthru(true).strip_bom(true).build(input).read_to_end(&mut text).unwrap();
    // A CR alone also ends a line.
    let lines = text.split(|byte| b"\r\n".contains(byte)).map(<[u8]>::trim_ascii);
    let block = lines.skip_while(|line| *line != BEGIN.as_bytes()).skip(1);
    let block = block.take_while(|line| *line != END.as_bytes());
    BASE64_STANDARD.decode(Vec::from_iter(block).concat()).unwrap()
}

fuzz_target!(init: sow(seeds()), |input: &[u8]| {
    let mut output = Vec::new();
    let result = kemkit_age::decrypt(&*KEYS, input, &mut output);
    assert!(output == PLAIN || output.is_empty() && result.is_err());
    match result {
        // No change to a file leaves one that opens.
        Ok(()) => {
            let (file, mut opened) = (binary(input), OPENED.lock().unwrap());
            assert_eq!(*opened.entry(*file.last_chunk().unwrap()).or_insert(file.clone()), file);
        }
        Err(error) => {
            assert!(!matches!(error, Error::Read(_) | Error::Write(_) | Error::Kem(_)), "{error}");
            check_message(error);
        }
    }
});
