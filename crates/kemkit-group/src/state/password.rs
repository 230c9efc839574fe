//! A saved state under a password: scrypt (RFC 7914), and then XChaCha20-Poly1305.

use std::fmt;

use chacha20poly1305::{AeadInOut, KeyInit, XChaCha20Poly1305};
use kemkit::{OsRandom, RandomSource};
use kemkit_kernels::ct::Mask;
use kemkit_kernels::protect;
use zeroize::Zeroizing;

use crate::error::Error;
use crate::format::{self, CHECKSUM_LEN, HEADER_LEN, Reader};
use crate::kind::{Kind, Version};

/// The base-2 logarithm of scrypt's `N` for a new key. It is OWASP's advice, and takes 128 MiB.
const COST: u8 = 17;
/// The most that a state may demand: 1 GiB and a few seconds, as for a key file.
const MAX_COST: u8 = 20;
/// scrypt's `r`. Its `p` is 1.
const BLOCK_SIZE: u32 = 8;

const SALT_LEN: usize = 16;
const KEY_LEN: usize = 32;
const CHECK_LEN: usize = 16;
const NONCE_LEN: usize = 24;
const TAG_LEN: usize = 16;

/// The allowance, in bytes, for the stack that scrypt or the AEAD uses.
const STACK: usize = 16 << 10;

/// The key that a password gives for a saved [`Candidate`](crate::Candidate) or [`Group`](crate::Group).
///
/// Making one is slow on purpose, and takes 128 MiB. Keep it for as long as the state is in use, and
/// encrypt each new copy with it.
///
/// ```
/// use kemkit_group::{Candidate, StateKey};
///
/// let alice = Candidate::generate("mKEM-768-X25519".parse()?, "alice")?;
/// let stored = StateKey::new(b"correct horse")?.encrypt(&alice.save())?;
///
/// let key = StateKey::derive(b"correct horse", &stored)?;
/// let group = Candidate::load(&key.decrypt(&stored)?)?.create(None)?;
/// let stored = key.encrypt(&group.save())?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct StateKey {
    cost: u8,
    salt: [u8; SALT_LEN],
    /// scrypt's output: the AEAD's key, and then a public value that tells a wrong password from an
    /// altered state.
    derived: Zeroizing<Vec<u8>>,
}

impl StateKey {
    /// Makes a key for a new password, with a fresh salt.
    pub fn new(password: &[u8]) -> Result<Self, Error> {
        Self::new_with_rng(password, &mut OsRandom)
    }

    /// Like [`new`](Self::new), with the caller's generator.
    pub fn new_with_rng(password: &[u8], rng: &mut dyn RandomSource) -> Result<Self, Error> {
        if password.is_empty() {
            return Err(Error::EmptyPassword);
        }
        let mut salt = [0; SALT_LEN];
        rng.fill(&mut salt)?;
        Self::scrypt(password, COST, salt)
    }

    /// Derives the key of an encrypted state again, if the password is right.
    pub fn derive(password: &[u8], encrypted: &[u8]) -> Result<Self, Error> {
        let state = Encrypted::parse(encrypted)?;
        let key = Self::scrypt(password, state.cost, *state.salt)?;
        key.ensure_fits(&state).map(|()| key)
    }

    /// Whether an encrypted state claims to hold a [`Kind::Candidate`] or a [`Kind::Group`]. This
    /// needs no password, and reads only the first ten bytes.
    pub fn kind_in(encrypted: &[u8]) -> Option<Kind> {
        let letter = *encrypted.get(HEADER_LEN)?;
        let kind = [Kind::Candidate, Kind::Group].into_iter().find(|kind| kind.letter() == letter);
        kind.filter(|_| Kind::of(encrypted) == Some(Kind::EncryptedState))
    }

    /// Encrypts what [`Candidate::save`](crate::Candidate::save) or [`Group::save`](crate::Group::save)
    /// made, with a fresh nonce.
    pub fn encrypt(&self, state: &[u8]) -> Result<Vec<u8>, Error> {
        self.encrypt_with_rng(state, &mut OsRandom)
    }

    /// Like [`encrypt`](Self::encrypt), with the caller's generator.
    pub fn encrypt_with_rng(
        &self,
        state: &[u8],
        rng: &mut dyn RandomSource,
    ) -> Result<Vec<u8>, Error> {
        let found = Kind::of(state);
        let Some(kind @ (Kind::Candidate | Kind::Group)) = found else {
            return Err(Error::WrongKind { expected: Kind::Group, found });
        };
        let mut nonce = [0; NONCE_LEN];
        rng.fill(&mut nonce)?;
        let mut bytes = Kind::EncryptedState.begin();
        bytes.extend([&[kind.letter(), self.cost][..], &self.salt, self.check(), &nonce].concat());

        // The buffer gets its final size first, so that growing it leaves no copy of the state.
        let header_len = bytes.len();
        bytes
            .try_reserve_exact(state.len() + TAG_LEN + CHECKSUM_LEN)
            .or(Err(Error::OutOfMemory))?;
        bytes.extend(state);
        let (header, text) = bytes.split_at_mut(header_len);
        let tag = protect!(STACK, || {
            self.aead().encrypt_inout_detached((&nonce).into(), header, text.into())
        });
        bytes.extend(tag.expect("a state is far below the AEAD's limit of 256 GiB"));
        format::close(&mut bytes);
        Ok(bytes)
    }

    /// Returns the saved state in what [`encrypt`](Self::encrypt) made.
    pub fn decrypt(&self, encrypted: &[u8]) -> Result<Zeroizing<Vec<u8>>, Error> {
        let state = Encrypted::parse(encrypted)?;
        self.ensure_fits(&state)?;
        let mut text = Zeroizing::new(Vec::new());
        text.try_reserve_exact(state.ciphertext.len()).or(Err(Error::OutOfMemory))?;
        text.extend(state.ciphertext);
        let verdict = protect!(STACK, || {
            let (nonce, tag) = (state.nonce.into(), state.tag.into());
            self.aead().decrypt_inout_detached(nonce, state.header, (&mut text[..]).into(), tag)
        });
        verdict.map(|()| text).or(Err(Error::Malformed { what: Kind::EncryptedState.name() }))
    }

    fn scrypt(password: &[u8], cost: u8, salt: [u8; SALT_LEN]) -> Result<Self, Error> {
        ensure_memory(cost)?;
        let parameters = scrypt::Params::new(cost, BLOCK_SIZE, 1).or(Err(Error::OutOfMemory))?;
        let mut derived = Zeroizing::new(vec![0; KEY_LEN + CHECK_LEN]);
        protect!(STACK, || scrypt::scrypt(password, &salt, &parameters, &mut derived))
            .expect("scrypt can give 48 bytes");
        Ok(Self { cost, salt, derived })
    }

    fn aead(&self) -> XChaCha20Poly1305 {
        XChaCha20Poly1305::new_from_slice(&self.derived[..KEY_LEN]).expect("the key has 32 bytes")
    }

    fn check(&self) -> &[u8] {
        &self.derived[KEY_LEN..]
    }

    fn ensure_fits(&self, state: &Encrypted) -> Result<(), Error> {
        // Whether the password is right is the result of the call.
        let fits = Mask::equal(self.check(), state.check).declassify();
        fits.then_some(()).ok_or(Error::WrongPassword)
    }
}

impl fmt::Debug for StateKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StateKey").finish_non_exhaustive()
    }
}

/// Opens the envelope of a state of this kind, unless the state must be decrypted first.
pub fn open_unencrypted(kind: Kind, bytes: &[u8]) -> Result<(Version, Reader<'_>), Error> {
    if Kind::of(bytes) == Some(Kind::EncryptedState) {
        return Err(Error::PasswordRequired);
    }
    kind.open_versioned(bytes)
}

/// The `scrypt` crate aborts the process if it cannot allocate, so this tries the same amount first.
fn ensure_memory(cost: u8) -> Result<(), Error> {
    // The extra mebibyte is for scrypt's two small buffers, and for the allocator.
    let len = ((128 * BLOCK_SIZE as usize) << cost) + (1 << 20);
    let mut trial = Vec::<u8>::new();
    trial.try_reserve_exact(len).or(Err(Error::OutOfMemory))?;
    // The optimizer would remove an allocation that is never used.
    std::hint::black_box(&trial);
    Ok(())
}

/// The fields of an encrypted state.
struct Encrypted<'a> {
    /// All that comes before the ciphertext. It is the AEAD's associated data.
    header: &'a [u8],
    cost: u8,
    salt: &'a [u8; SALT_LEN],
    check: &'a [u8; CHECK_LEN],
    nonce: &'a [u8; NONCE_LEN],
    ciphertext: &'a [u8],
    tag: &'a [u8; TAG_LEN],
}

impl<'a> Encrypted<'a> {
    fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        let mut input = Kind::EncryptedState.open(bytes)?;
        let &[_, cost] = input.array()?;
        if StateKey::kind_in(bytes).is_none() || cost == 0 {
            return Err(input.malformed());
        }
        if cost > MAX_COST {
            return Err(Error::KdfTooCostly { cost });
        }
        let (salt, check, nonce) = (input.array()?, input.array()?, input.array()?);
        let tag = format::take_last(&mut input, Kind::EncryptedState)?;
        let ciphertext = input.rest();
        let header = &bytes[..bytes.len() - ciphertext.len() - TAG_LEN - CHECKSUM_LEN];
        Ok(Self { header, cost, salt, check, nonce, ciphertext, tag })
    }
}

#[cfg(test)]
mod tests {
    use kemkit_testing::stack::Residue;
    use kemkit_testing::{Stream, flipped, replay};

    use super::*;
    use crate::{Candidate, Group};

    /// `dave.state` under [`PASSWORD`], made from the format's description with Python's `hashlib`
    /// and `cryptography`. Its `N` is only 16, so that tests can derive its key often.
    const FIXTURE: &[u8] = include_bytes!("../../tests/fixtures/encrypted.state");
    const CANDIDATE: &[u8] = include_bytes!("../../tests/fixtures/dave.state");
    const MEMBER: &[u8] = include_bytes!("../../tests/fixtures/carol.state");
    const PASSWORD: &[u8] = b"correct horse";

    fn open(bytes: &[u8]) -> Result<Zeroizing<Vec<u8>>, Error> {
        StateKey::derive(PASSWORD, bytes)?.decrypt(bytes)
    }

    fn with_checksum(contents: &[u8]) -> Vec<u8> {
        let mut bytes = contents.to_vec();
        format::close(&mut bytes);
        bytes
    }

    #[test]
    fn the_fixture_opens_and_is_written_again_byte_for_byte() {
        let key = StateKey::derive(PASSWORD, FIXTURE).unwrap();
        assert!(*key.decrypt(FIXTURE).unwrap() == CANDIDATE);
        let nonce = Encrypted::parse(FIXTURE).unwrap().nonce;
        assert!(key.encrypt_with_rng(CANDIDATE, &mut replay(nonce)).unwrap() == FIXTURE);
        assert_eq!(format!("{key:?}"), "StateKey { .. }");
    }

    #[test]
    fn a_new_key_has_the_full_cost_and_each_copy_a_fresh_nonce() {
        let key = StateKey::new_with_rng(PASSWORD, &mut Stream::new("salt").rng()).unwrap();
        let copies = [(); 2].map(|()| key.encrypt(MEMBER).unwrap());
        let [first, second] = copies.each_ref().map(|copy| Encrypted::parse(copy).unwrap());
        assert_eq!((first.cost, *first.salt), (17, Stream::new("salt").array()));
        assert!(first.nonce != second.nonce && first.ciphertext != second.ciphertext);
        assert!(copies.iter().all(|copy| *key.decrypt(copy).unwrap() == MEMBER));
        // The password is the same, but the salt is not.
        assert_eq!(key.decrypt(FIXTURE), Err(Error::WrongPassword));

        let kinds = [&copies[0][..], FIXTURE, MEMBER].map(StateKey::kind_in);
        assert_eq!(kinds, [Some(Kind::Group), Some(Kind::Candidate), None]);
    }

    #[test]
    fn mistakes_are_named() {
        assert_eq!(Group::load(FIXTURE).unwrap_err(), Error::PasswordRequired);
        assert_eq!(Candidate::load(FIXTURE).unwrap_err(), Error::PasswordRequired);
        assert_eq!(StateKey::new(b"").unwrap_err(), Error::EmptyPassword);
        for password in [&b""[..], b"correct horse "] {
            assert_eq!(StateKey::derive(password, FIXTURE).unwrap_err(), Error::WrongPassword);
        }
        let (kind, key) = (Kind::EncryptedState, StateKey::derive(PASSWORD, FIXTURE).unwrap());
        assert_eq!(open(&flipped(FIXTURE, 100)), Err(Error::Damaged { kind }));
        assert_eq!(
            open(MEMBER),
            Err(Error::WrongKind { expected: kind, found: Some(Kind::Group) })
        );
        let twice = Error::WrongKind { expected: Kind::Group, found: Some(kind) };
        assert_eq!(key.encrypt(FIXTURE), Err(twice));
    }

    #[test]
    fn no_change_gets_past_a_repaired_checksum() {
        let contents = &FIXTURE[..FIXTURE.len() - CHECKSUM_LEN];
        let with_byte = |position: usize, byte: u8| {
            let mut changed = contents.to_vec();
            changed[position] = byte;
            open(&with_checksum(&changed))
        };
        for position in (0..100).chain(contents.len() - 20..contents.len()) {
            assert!(with_byte(position, contents[position] ^ 1).is_err(), "{position}");
            assert!(open(&with_checksum(&contents[..position])).is_err(), "{position}");
        }
        let malformed = Err(Error::Malformed { what: Kind::EncryptedState.name() });
        assert_eq!(with_byte(HEADER_LEN, Kind::Group.letter()), malformed);
        assert_eq!(with_byte(HEADER_LEN + 1, 0), malformed);
        for cost in MAX_COST + 1..=u8::MAX {
            assert_eq!(with_byte(HEADER_LEN + 1, cost), Err(Error::KdfTooCostly { cost }));
        }
    }

    #[test]
    fn the_password_the_key_and_the_state_leave_the_stack() {
        let password = Stream::new("password").bytes(32);
        let (key, derived) = Residue::of(|| StateKey::scrypt(&password, 4, [0; 16]).unwrap());
        let (encrypted, sealed) = Residue::of(|| key.encrypt(CANDIDATE).unwrap());
        let (_, opened) = Residue::of(|| key.decrypt(&encrypted).unwrap());
        let seeds = &CANDIDATE[CANDIDATE.len() - CHECKSUM_LEN - 96..];
        for residue in [derived, sealed, opened] {
            assert!(![&password, &key.derived[..KEY_LEN], seeds].iter().any(|it| residue.has(it)));
        }
    }
}
