//! Armored files.

use std::io::Write;

use age::armor::{ArmoredWriter, Format};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use kemkit_age::Error;

use crate::{HYBRID, assert_fails, decrypt, encrypt, endless, key, recipients};

pub fn armored(file: &[u8]) -> String {
    let mut writer = ArmoredWriter::wrap_output(Vec::new(), Format::AsciiArmor).unwrap();
    writer.write_all(file).unwrap();
    String::from_utf8(writer.finish().unwrap()).unwrap()
}

#[test]
fn armor_reads_as_people_save_it() {
    let keys = [key(HYBRID, "a")];
    let clean = armored(&encrypt(&recipients(&keys), b"plans"));
    let mail = format!("Dear Alice,\n\n  {}\nBob", clean.replace('\n', " \n\n  "));
    let long_mail = format!("{0}{clean}{0}", "text\n".repeat(13_000));
    let [crlf, cr] = ["\r\n", "\r"].map(|end| clean.replace('\n', end));
    for text in [&clean, clean.trim(), &crlf, &cr, &mail, &long_mail] {
        assert_eq!(decrypt(&keys[0], text.as_bytes()).unwrap(), b"plans");
    }
    for between in ["", "\u{feff}"] {
        let two = [&clean[..], &clean].join(between);
        assert_fails!(decrypt(&keys[0], two.as_bytes()), Error::SeveralFiles);
    }
    assert_fails!(decrypt(&keys[0], &clean.as_bytes()[..35 + 65 * 9]), Error::Truncated);
    let unfinished = &clean[..clean.find("-----END").unwrap()];
    assert_fails!(decrypt(&keys[0], unfinished.as_bytes()), Error::Truncated);
}

#[test]
fn text_in_and_around_the_block_has_a_limit() {
    let keys = [key(HYBRID, "a")];
    let clean = armored(&encrypt(&recipients(&keys), b"plans"));
    let begin = clean.split_inclusive('\n').next().unwrap();
    for (start, repeated) in [(begin, "A"), (begin, "\n"), (&clean, "\n"), (&clean, "text")] {
        assert_fails!(decrypt(&keys[0], endless(start, repeated.as_bytes())), Error::TooMuchText);
    }
}

#[test]
fn padding_comes_only_at_the_end() {
    let keys = [key(HYBRID, "a")];
    let file = encrypt(&recipients(&keys), b"plans");
    let (first, rest) = (BASE64_STANDARD.encode(&file[..47]), armored(&file[47..]));
    let text = rest.replacen('\n', &format!("\n{first}\n"), 1);
    assert_fails!(decrypt(&keys[0], text.as_bytes()), Error::DamagedContents);
}
