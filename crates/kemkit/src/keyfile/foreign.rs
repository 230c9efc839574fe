//! What people hand us that kemkit does not read: how each kind is known, its name, and the way out.

use der::asn1::ObjectIdentifier;

use Mark::{Arc, Name, Oids};

pub(super) const RSA_OR_DSA: &str = "an RSA or DSA key";
pub(super) const EC: &str = "an EC key";
pub(super) const NOT_PKCS8: &str = "a key that is not PKCS#8";
pub(super) const LEGACY_PEM: &str = "a key under legacy PEM encryption";
pub(super) const UNKNOWN_CIPHER: &str = "a key under an unknown password cipher";
pub(super) const UNKNOWN_ALGORITHM: &str = "a key of an unknown algorithm";
pub(super) const UNSALTED_CIPHERTEXT: &str = "a ciphertext of eFrodoKEM's size";
pub(super) const CONFIRMED_CIPHERTEXT: &str =
    "a ciphertext of the size of a Classic McEliece pc set";
const SSH: &str = "an SSH key";
const PKCS12: &str = "a PKCS#12 archive";
const KEYSTORE: &str = "a Java keystore";

const CLASSICAL: &str = "it is not post-quantum, and `kemkit keygen` makes a key that is";
const SIGNS: &str = "it is for signatures, and `kemkit keygen` makes a key for a KEM";
const OTHER_KEM: &str =
    "its owner needs a key of an algorithm in `kemkit list`, which `kemkit keygen` makes";
const ENCRYPT_AGAIN: &str = "`openssl pkey -provider default -provider legacy -in FILE -aes256 -out NEW` \
    puts it under AES, with OpenSSL 3.5 or later";

enum Mark {
    /// The identifiers directly under an arc that end in these numbers.
    Oids(&'static str, &'static [u32]),
    /// Every identifier under an arc.
    Arc(&'static str),
    /// A PEM label, or a JWK's type, curve or algorithm.
    Name(&'static str),
}

struct Kind {
    name: &'static str,
    marks: &'static [Mark],
    way_out: &'static str,
}

const fn kind(name: &'static str, marks: &'static [Mark], way_out: &'static str) -> Kind {
    Kind { name, marks, way_out }
}

/// The first row that matches counts.
#[rustfmt::skip]
const KINDS: &[Kind] = &[
    kind("an RSA key", &[Oids("1.2.840.113549.1.1", &[1, 7, 10]), Name("RSA"), Name("RSA PRIVATE KEY"), Name("RSA PUBLIC KEY")], CLASSICAL),
    kind("a DSA key", &[Oids("1.2.840.10040.4", &[1]), Name("DSA PRIVATE KEY")], CLASSICAL),
    kind(RSA_OR_DSA, &[], CLASSICAL),
    kind(EC, &[Oids("1.2.840.10045.2", &[1]), Name("EC"), Name("EC PRIVATE KEY")], CLASSICAL),
    kind("an X25519 key", &[Oids("1.3.101", &[110]), Name("X25519")], CLASSICAL),
    kind("an X448 key", &[Oids("1.3.101", &[111]), Name("X448")], CLASSICAL),
    kind("an Ed25519 key", &[Oids("1.3.101", &[112]), Name("Ed25519")], CLASSICAL),
    kind("an Ed448 key", &[Oids("1.3.101", &[113]), Name("Ed448")], CLASSICAL),
    kind(SSH, &[Name("OPENSSH PRIVATE KEY")], CLASSICAL),
    kind("an OpenPGP key", &[Name("PGP PUBLIC KEY BLOCK"), Name("PGP PRIVATE KEY BLOCK")], OTHER_KEM),

    kind("an ML-DSA-44 key", &[Oids("2.16.840.1.101.3.4.3", &[17]), Name("ML-DSA-44")], SIGNS),
    kind("an ML-DSA-65 key", &[Oids("2.16.840.1.101.3.4.3", &[18]), Name("ML-DSA-65")], SIGNS),
    kind("an ML-DSA-87 key", &[Oids("2.16.840.1.101.3.4.3", &[19]), Name("ML-DSA-87")], SIGNS),
    kind("an SLH-DSA key", &[Oids("2.16.840.1.101.3.4.3", &[20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31])], SIGNS),

    kind("a composite ML-KEM key",
        &[Oids("1.3.6.1.5.5.7.6", &[55, 56, 57, 58, 59, 60, 61, 62, 63, 64, 65, 66]), Arc("2.16.840.1.114027.80.5.2")],
        "it does not interoperate with kemkit's hybrids, so its owner needs an X-Wing key, which `kemkit keygen` makes"),
    kind("an eFrodoKEM key", &[Oids("1.0.18033.2.2.7", &[3, 4, 7, 8])],
        "that is FrodoKEM without its salt, so its owner needs a key of the salted FrodoKEM"),
    kind("an eFrodoKEM key under Bouncy Castle's older identifier for FrodoKEM", &[Arc("1.3.6.1.4.1.22554.5.2")],
        "that is FrodoKEM without its salt, so its owner needs a key of the salted FrodoKEM, as Bouncy Castle 1.87 makes"),
    kind("a key of a Classic McEliece pc set", &[Oids("1.0.18033.2.2.6", &[3, 4, 7, 8, 11, 12, 15, 16])], OTHER_KEM),
    kind("a Classic McEliece key in Bouncy Castle's older layout", &[Arc("1.3.6.1.4.1.22554.5.1")], OTHER_KEM),
    kind("a key of Kyber, or of a draft of ML-KEM", &[Arc("1.3.6.1.4.1.22554.5.6")],
        "the standard changed the scheme, so its owner needs a new ML-KEM key, which `kemkit keygen` makes"),
    kind("a key of another post-quantum KEM in Bouncy Castle's own layout", &[Arc("1.3.6.1.4.1.22554.5")], OTHER_KEM),
    kind(UNKNOWN_ALGORITHM, &[], OTHER_KEM),

    kind(UNSALTED_CIPHERTEXT, &[],
        "that is FrodoKEM without its salt, which older libraries call FrodoKEM too; the sender must use the salted one"),
    kind(CONFIRMED_CIPHERTEXT, &[], "the sender must use the set without pc, which adds no plaintext confirmation"),

    kind("a key under an old password cipher of PKCS#5 (DES or RC2)", &[Oids("1.2.840.113549.1.5", &[1, 3, 4, 6, 10, 11])], ENCRYPT_AGAIN),
    kind("a key under an old password cipher of PKCS#12 (triple DES, RC2 or RC4)", &[Arc("1.2.840.113549.1.12.1")], ENCRYPT_AGAIN),
    kind("a key under an old password cipher (triple DES)", &[Oids("1.2.840.113549.3", &[7])], ENCRYPT_AGAIN),
    kind("a key under an old password cipher (DES)", &[Oids("1.3.14.3.2", &[7])], ENCRYPT_AGAIN),
    kind("a key under an old password cipher (RC2)", &[Oids("1.2.840.113549.3", &[2])], ENCRYPT_AGAIN),
    kind(UNKNOWN_CIPHER, &[], ENCRYPT_AGAIN),
    kind(LEGACY_PEM, &[], ENCRYPT_AGAIN),
    kind(NOT_PKCS8, &[], "`openssl pkey -in FILE -out NEW` converts it"),

    kind(PKCS12, &[], "`openssl pkcs12 -in FILE -nocerts -out KEY` extracts its key, with OpenSSL 3.5 or later"),
    kind(KEYSTORE, &[], "`keytool -importkeystore -srckeystore FILE -destkeystore NEW.p12` turns it into PKCS#12, \
        and `openssl pkcs12 -in NEW.p12 -nocerts -out KEY` extracts the key"),
];

fn find(is_mark: impl Fn(&Mark) -> bool) -> Option<&'static str> {
    KINDS.iter().find(|kind| kind.marks.iter().any(&is_mark)).map(|kind| kind.name)
}

/// The kind with this identifier of an algorithm or a cipher.
pub(super) fn with_oid(oid: ObjectIdentifier) -> Option<&'static str> {
    let under = |arc| {
        let arc = ObjectIdentifier::new_unwrap(arc);
        oid.starts_with(arc).then(|| oid.arcs().skip(arc.len()))
    };
    find(|mark| match *mark {
        Oids(arc, numbers) => numbers.iter().any(|&n| under(arc).is_some_and(|rest| rest.eq([n]))),
        Arc(arc) => under(arc).is_some(),
        Name(_) => false,
    })
}

/// The kind with this PEM label, or with this type, curve or algorithm in a JWK.
pub(super) fn with_name(name: &str) -> Option<&'static str> {
    find(|mark| matches!(*mark, Name(known) if known == name))
}

/// The kind of a binary file that begins with `bytes`.
pub(super) fn of_binary(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        // PKCS#12 is a sequence that begins with version 3. Its length may be BER's indefinite one.
        [0x30, length @ 0x80..=0x83, rest @ ..] => {
            rest.get(usize::from(length & 3)..)?.starts_with(&[2, 1, 3, 0x30]).then_some(PKCS12)
        }
        [0xfe, 0xed, 0xfe, 0xed, 0, 0, 0, 1 | 2, ..]
        | [0xce, 0xce, 0xce, 0xce, 0, 0, 0, 1 | 2, ..] => Some(KEYSTORE),
        _ => None,
    }
}

/// The kind of a text that is not PEM.
pub(super) fn of_text(text: &str) -> Option<&'static str> {
    // A key of SSH begins with the length of its type's name, whose base64 is AAAA.
    let mut words = text.split_whitespace();
    let is_openssh = words.next().zip(words.next()).is_some_and(|(kind, key)| {
        ["ssh-", "ecdsa-sha2-", "sk-"].iter().any(|start| kind.starts_with(start))
            && key.starts_with("AAAA")
    });
    let is_other =
        ["---- BEGIN SSH2 ", "PuTTY-User-Key-File-"].iter().any(|start| text.starts_with(start));
    (is_openssh || is_other).then_some(SSH)
}

/// What to do about a file in which `found` was found. That begins with the name of its kind.
pub(super) fn way_out(found: &str) -> Option<&'static str> {
    let kinds = KINDS.iter().filter(|kind| found.starts_with(kind.name));
    kinds.max_by_key(|kind| kind.name.len()).map(|kind| kind.way_out)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_row_is_hidden_by_another() {
        for kind in KINDS {
            assert_eq!(way_out(kind.name), Some(kind.way_out));
            for mark in kind.marks {
                let child = |arc, n| ObjectIdentifier::new_unwrap(arc).push_arc(n).unwrap();
                let found = match *mark {
                    Oids(arc, numbers) => with_oid(child(arc, numbers[0])),
                    Arc(arc) => with_oid(child(arc, 99)),
                    Name(name) => with_name(name),
                };
                assert_eq!(found, Some(kind.name));
            }
        }
    }
}
