//! The payload, against the `age` crate's, and with each way in which its chunks can be wrong.

use std::cell::Cell;
use std::io::{self, ErrorKind, Read, Write};
use std::iter::once;
use std::rc::Rc;
use std::sync::LazyLock;

use age::Identity;
use age_core::format::{FileKey, read};
use age_core::secrecy::ExposeSecret;
use chacha20poly1305::aead::Aead;
use chacha20poly1305::{ChaCha20Poly1305, KeyInit};
use kemkit::any::DecapsulationKey;
use kemkit_age::Error;
use kemkit_age::internal::{decrypt_polling, encrypt_polling};
use kemkit_testing::{Stream, flipped, on_each_backend};

use crate::armor::armored;
use crate::{assert_fails, decrypt, encrypt, header_len, key, recipients};

pub const CHUNK: usize = 64 << 10;
const SEALED_CHUNK: usize = CHUNK + 16;

pub static KEYS: LazyLock<[DecapsulationKey; 1]> = LazyLock::new(|| [key("X-Wing", "a")]);
static PLAIN: LazyLock<Vec<u8>> = LazyLock::new(|| Stream::new("plain").bytes(100 * CHUNK));

fn identity() -> age::pq::Identity {
    kemkit_age::encode_identity(&KEYS[0]).unwrap().parse().unwrap()
}

/// The file key and the payload key of a file for `KEYS`, as the `age` crate finds them.
pub fn keys_of(file: &[u8]) -> (FileKey, [u8; 32]) {
    let stanza = read::age_stanza(&file["age-encryption.org/v1\n".len()..]).unwrap().1;
    let file_key = identity().unwrap_stanza(&stanza.into()).unwrap().unwrap();
    let nonce = &file[header_len(file)..][..16];
    let payload_key = age_core::primitives::hkdf(nonce, b"payload", file_key.expose_secret());
    (file_key, payload_key)
}

/// Decrypts as the library does and as the command does with a file, which must agree. It returns what
/// was written too.
fn open(file: &[u8]) -> (Vec<u8>, Result<(), Error>) {
    let (mut written, mut polled) = (Vec::new(), Vec::new());
    let result = kemkit_age::decrypt(&*KEYS, file, &mut written);
    let polled_result = decrypt_polling(&*KEYS, file, &|| true, &mut polled);
    assert!(written == polled && format!("{result:?}") == format!("{polled_result:?}"));
    crate::pieces::assert_agrees(&KEYS[0], file, &[50_000]);
    (written, result)
}

/// The file must give `chunks` chunks of `PLAIN`, and then `error`.
macro_rules! assert_stops {
    ($file:expr, $chunks:expr, $error:pat) => {{
        let (written, result) = open(&$file);
        assert_fails!(result, $error);
        assert!(written == PLAIN[..$chunks * CHUNK], "{} bytes", written.len());
    }};
}

fn agrees_with_the_age_crate(len: usize) {
    let (plain, identity, recipients) = (&PLAIN[..len], identity(), recipients(&*KEYS));
    let mut polled = Vec::new();
    encrypt_polling(&recipients, plain, &|| true, &mut polled).unwrap();
    for ours in [encrypt(&recipients, plain), polled] {
        assert!(age::decrypt(&identity, &ours).unwrap() == plain, "{len}");
    }
    let (written, result) = open(&age::encrypt(&identity.to_public(), plain).unwrap());
    assert!(result.is_ok() && written == plain, "{len}");
}

#[test]
fn every_padding_agrees_with_the_age_crate() {
    on_each_backend(|| (0..=80).chain(CHUNK - 17..CHUNK + 17).for_each(agrees_with_the_age_crate));
}

#[test]
fn every_boundary_agrees_with_the_age_crate() {
    // The first thread starts at chunk 17, and with it 16 chunks can be under way.
    let chunks = [2, 16, 17, 18, 32, 33].map(|count| count * CHUNK);
    // The library's reads end here, as its buffer grows.
    let reads = [16, 80, 336, 1360, 5456].map(|kib| kib << 10);
    for boundary in chunks.into_iter().chain(reads) {
        (boundary - 1..=boundary + 1).for_each(agrees_with_the_age_crate);
    }
}

#[test]
fn exactly_the_chunks_before_a_fault_are_written() {
    let file = encrypt(&recipients(&*KEYS), &PLAIN[..40 * CHUNK]);
    for chunk in [0, 1, 16, 17, 18, 32, 33, 39] {
        let start = header_len(&file) + 16 + chunk * SEALED_CHUNK;
        assert_stops!(file[..start], chunk, Error::Truncated);
        for cut in [1, 16, SEALED_CHUNK - 1] {
            assert_stops!(file[..start + cut], chunk, Error::DamagedContents);
        }
        for position in [start, start + SEALED_CHUNK - 1] {
            assert_stops!(flipped(&file, position), chunk, Error::DamagedContents);
        }
    }
    for extra in [1, 16, SEALED_CHUNK, 20 * SEALED_CHUNK] {
        assert_stops!([&file, &PLAIN[..extra]].concat(), 40, Error::DamagedContents);
    }
}

/// A file whose chunks have valid tags, for any index, length and flag of the last chunk.
fn forge(chunks: impl IntoIterator<Item = (usize, usize, bool)>) -> Vec<u8> {
    let mut file = encrypt(&recipients(&*KEYS), b"");
    file.truncate(file.len() - 16);
    let aead = ChaCha20Poly1305::new(&keys_of(&file).1.into());
    for (index, len, is_last) in chunks {
        let nonce = ((index as u128) << 8 | u128::from(is_last)).to_be_bytes();
        let plain = &PLAIN[index * CHUNK..][..len];
        file.extend(aead.encrypt(nonce[4..].try_into().unwrap(), plain).unwrap());
    }
    file
}

#[test]
fn a_sender_cannot_break_the_rules_for_chunks() {
    for n in [1, 20] {
        let after_full_chunks = |end: &[(usize, usize, bool)]| {
            forge((0..n).map(|index| (index, CHUNK, false)).chain(end.iter().copied()))
        };
        assert!(open(&after_full_chunks(&[(n, 1, true)])).1.is_ok());
        for (end, chunks) in [
            (&[(n, 0, true)][..], n),
            (&[(n, 1, false)], n),
            (&[(n + 1, CHUNK, false), (n, CHUNK, false), (n + 2, 1, true)], n),
            (&[(n - 1, CHUNK, false), (n + 1, 1, true)], n),
            (&[(n, CHUNK, true), (n + 1, 1, true)], n + 1),
            (&[(n, CHUNK, true), (n + 1, CHUNK, false)], n + 1),
        ] {
            assert_stops!(after_full_chunks(end), chunks, Error::DamagedContents);
        }
    }
    assert_stops!(forge(once((0, 0, false))), 0, Error::DamagedContents);
}

#[test]
fn a_long_file_may_be_armored() {
    let plain = &PLAIN[..18 * CHUNK];
    let text = armored(&encrypt(&recipients(&*KEYS), plain));
    assert!(decrypt(&KEYS[0], text.as_bytes()).unwrap() == plain);
    assert_fails!(decrypt(&KEYS[0], text.repeat(2).as_bytes()), Error::SeveralFiles);
}

/// A writer that counts its bytes, and is not `Send`.
#[derive(Clone, Default)]
struct Counter(Rc<Cell<usize>>);

impl Write for Counter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.set(self.0.get() + bytes.len());
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A reader that demands, at each read, that all but the last chunk or so has been written.
struct Impatient<'a> {
    input: io::Cursor<&'a [u8]>,
    output: Counter,
}

impl Read for Impatient<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        // The slack is for the header and the tags.
        assert!(self.input.position() as usize <= self.output.0.get() + CHUNK + 4000);
        self.input.read(out)
    }
}

#[test]
fn no_output_is_held_back_behind_a_read() {
    let impatient = |input| {
        let output = Counter::default();
        (Impatient { input: io::Cursor::new(input), output: output.clone() }, output)
    };
    let (input, output) = impatient(&PLAIN[..]);
    kemkit_age::encrypt(&recipients(&*KEYS), input, output).unwrap();
    let file = encrypt(&recipients(&*KEYS), &PLAIN);
    let (input, output) = impatient(&file);
    kemkit_age::decrypt(&*KEYS, input, output.clone()).unwrap();
    assert_eq!(output.0.get(), PLAIN.len());
}

struct Broken;

impl Read for Broken {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(ErrorKind::TimedOut.into())
    }
}

#[test]
fn the_callers_failures_stop_the_threads_and_come_in_order() {
    let (recipients, mut room) = (recipients(&*KEYS), vec![0; 30 * CHUNK]);
    assert_fails!(kemkit_age::encrypt(&recipients, io::repeat(7), &mut room[..]), Error::Write(_));
    let file = encrypt(&recipients, &PLAIN[..40 * CHUNK]);
    assert_fails!(kemkit_age::decrypt(&*KEYS, &file[..], &mut room[..]), Error::Write(_));

    let (cut, mut written) = (&file[..file.len() - 1], Vec::new());
    let result = decrypt_polling(&*KEYS, cut.chain(Broken), &|| true, &mut written);
    assert_fails!(result, Error::Read(_));
    assert!(written == PLAIN[..39 * CHUNK]);
    let damaged = flipped(cut, cut.len() - SEALED_CHUNK);
    let result = decrypt_polling(&*KEYS, damaged.chain(Broken), &|| true, io::sink());
    assert_fails!(result, Error::DamagedContents);
}

#[test]
#[should_panic = "the reader's own"]
fn a_panic_in_the_reader_reaches_the_caller() {
    let reads = Cell::new(0);
    let is_ready = || {
        assert!(reads.replace(reads.get() + 1) < 40, "the reader's own");
        true
    };
    let _ = encrypt_polling(&recipients(&*KEYS), io::repeat(7), &is_ready, io::sink());
}
