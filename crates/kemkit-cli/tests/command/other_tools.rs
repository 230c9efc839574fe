//! Keys and ciphertexts that other tools wrote or need. `tests/inputs` has those that they made.

use base64ct::{Base64, Base64UrlUnpadded, Encoding};
use kemkit::keyfile::read_blocks;
use kemkit_tls::cert::Certificate;
use serde_json::{Value, json};

use crate::Folder;
use crate::moving_in::copy_inputs;

fn with_inputs() -> Folder {
    let folder = Folder::new();
    copy_inputs(&folder);
    folder
}

fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

fn der(folder: &Folder, name: &str, label: &str) -> Vec<u8> {
    read_blocks(&folder.read(name), label).unwrap()[0].to_vec()
}

/// As the `base64` command writes it.
fn base64(bytes: &[u8]) -> Vec<u8> {
    Base64::encode_string(bytes)
        .as_bytes()
        .chunks(76)
        .flat_map(|line| [line, b"\n"].concat())
        .collect()
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn replaced(bytes: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let at = bytes.windows(old.len()).position(|window| window == old).unwrap();
    [&bytes[..at], new, &bytes[at + old.len()..]].concat()
}

fn fingerprint(folder: &Folder, key: &str) -> Value {
    folder.json(&format!("inspect --json {key}"))["fingerprint"].take()
}

#[test]
fn each_key_and_ciphertext_gives_the_senders_secret() {
    let folder = with_inputs();
    let (ciphertext, key) = (folder.read("key.ct"), der(&folder, "key.pem", "PRIVATE KEY"));
    let (pem, jwk) = (text(&folder, "key.pem"), text(&folder, "node.jwk"));
    let seed = &key[key.len() - 64..];
    for (name, contents) in [
        ("ct.b64", base64(&ciphertext)),
        ("ct.b64url", Base64UrlUnpadded::encode_string(&ciphertext).into()),
        ("ct.hex16", utf16(&hex::encode_upper(&ciphertext))),
        ("der.b64", base64(&key)),
        ("pem.b64", base64(pem.as_bytes())),
        ("seed.b64", base64(seed)),
        ("seed.b64url", Base64UrlUnpadded::encode_string(seed).into()),
        (
            "in.json",
            json!({ "key": pem.replace('\n', "\r\n") }).to_string().replace('/', "\\/").into(),
        ),
        ("set.jwk", format!("{{\n  \"keys\": [{jwk}]\n}}\n").into()),
        ("utf16.jwk", utf16(&jwk)),
    ] {
        folder.write(name, contents);
    }
    for (arguments, secret) in [
        ("-a MLKEM768-X25519 xwing.seed xwing.ct", "xwing"),
        ("key.pem key.ct.hex", "key"),
        ("key.pem ct.hex16", "key"),
        ("key.pem ct.b64", "key"),
        ("key.pem ct.b64url", "key"),
        ("der.b64 key.ct", "key"),
        ("pem.b64 key.ct", "key"),
        ("-a ML-KEM-768 seed.b64 key.ct", "key"),
        ("-a ML-KEM-768 seed.b64url key.ct", "key"),
        ("key-backslash-n.pem key.ct", "key"),
        ("in.json key.ct", "key"),
        ("key-pbkdf2-sha1.pem key.ct --password-file password", "key"),
        ("key-encrypted.pem key.ct --password-file password", "key"),
        ("node.jwk node.ct", "node"),
        ("set.jwk node.ct", "node"),
        ("utf16.jwk node.ct", "node"),
        ("node-xwing.jwk node-xwing.ct.b64", "node-xwing"),
        ("bc179-mlkem768.der bc179-mlkem768.ct", "bc179-mlkem768"),
        ("bc187-frodo976aes.der bc187-frodo976aes.ct", "bc187-frodo976aes"),
        ("bc187-mceliece460896f.der bc187-mceliece460896f.ct", "bc187-mceliece460896f"),
    ] {
        let expected = text(&folder, &format!("{secret}.secret"));
        assert_eq!(folder.succeed(&format!("decaps {arguments}")), expected, "{arguments}");
    }
}

#[test]
fn each_public_key_is_its_owners() {
    let folder = with_inputs();
    let mut jwk: Value = serde_json::from_slice(&folder.read("node.jwk")).unwrap();
    jwk.as_object_mut().unwrap().remove("priv");
    folder.write("public.jwk", format!("{jwk:#}"));
    folder.write("der.b64", base64(&der(&folder, "key.pub", "PUBLIC KEY")));
    for (public, private, algorithm) in [
        ("-a mlkem768x25519 xwing.pub.raw", "-a X-Wing xwing.seed", "X-Wing"),
        ("-a ML-KEM-768 key-raw.pub.b64", "key.pem", "ML-KEM-768"),
        ("der.b64", "key.pem", "ML-KEM-768"),
        ("public.jwk", "node.jwk", "ML-KEM-768"),
        ("bc187-frodo976aes.pub.der", "bc187-frodo976aes.der", "FrodoKEM-976-AES"),
    ] {
        let described = folder.json(&format!("inspect --json {public}"));
        assert_eq!([&described["kind"], &described["alg"]], ["public key", algorithm]);
        assert_eq!(described["fingerprint"], fingerprint(&folder, private));
        let sent = folder.succeed(&format!("encaps {public} -o sent --force"));
        assert_eq!(folder.succeed(&format!("decaps {private} sent")), sent, "{public}");
    }
    assert_eq!(fingerprint(&folder, "key.pub"), fingerprint(&folder, "key.pem"));
}

#[test]
fn what_is_not_read_gets_its_name_and_the_way_out() {
    let folder = with_inputs();
    let frodo = folder.read("bc187-frodo976aes.der");
    let mceliece = folder.read("bc187-mceliece460896f.der");
    let key = der(&folder, "key.pem", "PRIVATE KEY");
    // ISO's identifiers and those of the composites are all eight bytes long.
    let iso = |family, set| [0x28, 0x81, 0x8c, 0x71, 2, 2, family, set];
    for (name, contents) in [
        ("efrodo", replaced(&frodo, &iso(7, 5), &iso(7, 7))),
        ("composite", replaced(&frodo, &iso(7, 5), &[0x2b, 6, 1, 5, 5, 7, 6, 58])),
        ("pc", replaced(&mceliece, &iso(6, 2), &iso(6, 4))),
        ("pc.ct", [folder.read("bc187-mceliece460896f.ct"), vec![0x80; 32]].concat()),
        ("p12.b64", base64(&folder.read("key.p12"))),
        ("ssh.pub", b"ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIA alice@example\n".to_vec()),
        ("ec.jwk", br#"{"kty":"EC","crv":"P-256","x":"AA","y":"AA"}"#.to_vec()),
        ("utf16.der", utf16(&String::from_iter(key.iter().map(|&byte| char::from(byte))))),
        ("utf8.ct", String::from_utf8_lossy(&folder.read("key.ct")).as_bytes().to_vec()),
        ("crlf.der", Vec::from_iter(frodo.split(|&byte| byte == b'\n')).join(&b"\r\n"[..])),
        ("echoed.ct", [folder.read("key.ct"), b"\n".to_vec()].concat()),
    ] {
        folder.write(name, contents);
    }
    for (arguments, name, way_out) in [
        ("frodo976.pem unsalted-frodo976.ct", "eFrodoKEM", "must use the salted one"),
        ("efrodo key.ct", "an eFrodoKEM key", "the salted FrodoKEM"),
        ("composite key.ct", "a composite ML-KEM key", "X-Wing"),
        ("pc key.ct", "McEliece pc set", "kemkit keygen"),
        ("bc187-mceliece460896f.der pc.ct", "McEliece pc set", "the set without pc"),
        ("key.p12 key.ct --password-file password", "PKCS#12", "openssl pkcs12 -in FILE -nocerts"),
        ("p12.b64 key.ct", "PKCS#12", "openssl pkcs12 -in FILE -nocerts"),
        ("key-des3.pem key.ct", "old password cipher (triple DES)", "openssl pkey"),
        ("key-pbe-sha1-3des.pem key.ct", "old password cipher of PKCS#12", "openssl pkey"),
        ("key-pbe-md5-des.pem key.ct", "old password cipher of PKCS#5", "openssl pkey"),
        ("openssl-ca key.ct", "an ML-DSA-65 key", "for signatures"),
        ("ssh.pub key.ct", "an SSH key", "kemkit keygen"),
        ("ec.jwk key.ct", "an EC key", "kemkit keygen"),
        ("utf16.der key.ct", "its encoding was changed", "byte for byte"),
        ("key.pem utf8.ct", "its encoding was changed", "byte for byte"),
        ("crlf.der key.ct", "its line ends were changed", "byte for byte"),
        ("key.pem echoed.ct", "a line end was added", "byte for byte"),
    ] {
        let output = folder.command(&format!("decaps {arguments}")).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0), "{arguments}");
        assert!(message.contains(name) && message.contains(way_out), "{arguments}: {message}");
        assert!(!message.contains("damaged"), "{arguments}: {message}");
    }
}

#[test]
fn openssls_authority_certifies_ml_kem_and_frodokem() {
    let folder = with_inputs();
    let issue = |key| {
        format!("cert issue {key} --ca openssl-ca --name a.example --role server -o crt --force")
    };
    for key in ["key.pub", "bc187-frodo976aes.pub.der", "frodo976.pem"] {
        folder.succeed(&issue(key));
        assert_eq!(fingerprint(&folder, "crt"), fingerprint(&folder, key));
        let [leaf, root] = ["crt", "openssl-ca.crt"]
            .map(|name| Certificate::read_all(&folder.read(name)).unwrap());
        assert_eq!(leaf[0].issuer(), root[0].subject());
    }
    folder.succeed("keygen -a FrodoKEM-640-AES -o small");
    folder.fail(&issue("small.pub"), 1, "no object identifier");
    folder.fail(&issue("bc187-mceliece460896f.der"), 1, "can only be pinned");

    let mut key = der(&folder, "openssl-ca", "PRIVATE KEY");
    *key.last_mut().unwrap() ^= 1;
    folder.write("openssl-ca", key);
    folder.fail(&issue("key.pub"), 1, "seed does not match its expanded key");
    folder.write("openssl-ca", folder.read("key.p12"));
    folder.fail(&issue("key.pub"), 1, "openssl pkcs12");
}

#[test]
fn a_key_goes_back_to_its_tool_byte_for_byte() {
    let folder = with_inputs();
    folder.succeed("convert bc187-frodo976aes.der -o ours");
    assert!(text(&folder, "ours").starts_with("-----BEGIN KEMKIT PRIVATE KEY-----"));
    folder.write("node.jwk", text(&folder, "node.jwk") + "\n");
    for (arguments, original) in [
        ("convert ours --oid --encoding der", "bc187-frodo976aes.der"),
        ("pubkey ours --oid --encoding der", "bc187-frodo976aes.pub.der"),
        ("convert bc187-mceliece460896f.der --oid --encoding der", "bc187-mceliece460896f.der"),
        ("convert node.jwk --encoding jwk", "node.jwk"),
        ("convert -a X-Wing xwing.seed --encoding raw", "xwing.seed"),
        ("pubkey -a X-Wing xwing.seed --encoding raw", "xwing.pub.raw"),
    ] {
        let output = folder.command(&format!("{arguments} -o -")).output().unwrap();
        assert!(output.stdout == folder.read(original), "{arguments}");
    }
    let public = folder.json("pubkey node-xwing.jwk --encoding jwk");
    let theirs: Value = serde_json::from_slice(&folder.read("node-xwing.jwk")).unwrap();
    assert_eq!(public, json!({ "kty": "AKP", "alg": theirs["alg"], "pub": theirs["pub"] }));
}

#[test]
fn no_encoding_loses_a_password_or_the_only_seed() {
    let folder = with_inputs();
    let locked = "convert key-pbkdf2-sha1.pem --password-file password -o out --force";
    for encoding in ["raw", "jwk"] {
        folder.fail(&format!("{locked} --encoding {encoding}"), 2, "pass --no-password");
        folder.fail(&format!("{locked} --encoding {encoding} --encrypt"), 2, "has no password");
        folder.fail(&format!("{locked} --encoding {encoding} --oid"), 2, "only PEM and DER");
    }
    folder.succeed(&format!("{locked} --encoding der"));
    assert_eq!(folder.json("inspect --json out --password-file password")["encrypted"], true);
    folder.succeed(&format!("{locked} --encoding jwk --no-password"));
    assert_eq!(folder.json("inspect --json out")["format"], "JWK");
    folder.fail("pubkey key.pem -o out --force", 1, "holds a private key");

    folder.fail("convert frodo976.pem --oid -o frodo976.pem --force", 1, "only seed");
    folder.fail(
        "convert node.jwk --form expanded --encoding raw -o node.jwk --force",
        1,
        "only seed",
    );
    folder.fail("convert frodo976.pem --oid --form seed -o new", 1, "only the expanded form");
    folder.fail("convert key.pem --form both --encoding raw -o new", 1, "either the seed or");
    folder.fail("convert key.pem --form both --encoding jwk -o new", 1, "holds only the seed");
    folder.fail("pubkey frodo976.pem --encoding jwk", 1, "holds only ML-KEM");
    folder.fail("convert key.pem --form age --encoding der -o new", 2, "one encoding");
}
