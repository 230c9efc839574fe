//! Certificates, revocation lists and authorities. The first byte chooses what the rest is.

#![no_main]

use std::sync::LazyLock;

use fuzz_kemtls::{KEYS, NAME, authority, coins, failure, feed, now, take, trusting, validity};
use fuzz_support::{check_message, fuzz_target, sow};
use kemkit_tls::cert::SignatureAlgorithm::{EcdsaP256, MlDsa44};
use kemkit_tls::cert::{Authority, Certificate, Crl, Role};
use kemkit_tls::{Client, ClientConfig, Identity, Server, ServerConfig, Trust};
use p256::ecdsa::signature::Signer;
use p256::ecdsa::{DerSignature, SigningKey};
use p256::pkcs8::DecodePrivateKey;
use x509_cert::der::asn1::{Any, AnyRef, BitStringRef};
use x509_cert::der::oid::db::rfc5280::ID_KP_SERVER_AUTH;
use x509_cert::der::{Decode, Encode};
use x509_cert::ext::pkix::{BasicConstraints, ExtendedKeyUsage, KeyUsage};

/// A file with a server's chain, for the genuine roots to judge.
const CHAIN: u8 = 0;
/// A root, a leaf and any intermediates in one sequence, each of which is then signed.
const SIGNED: u8 = 1;
/// An authority's key file.
const KEY: u8 = 2;
/// A name to certify.
const ISSUE: u8 = 3;
/// A file with a revocation list, for the genuine roots to judge.
const LIST: u8 = 4;
/// The fields of a revocation list, which are then signed.
const SIGNED_LIST: u8 = 5;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

static AUTHORITIES: LazyLock<[Authority; 2]> =
    LazyLock::new(|| [EcdsaP256, MlDsa44].map(authority));
static LEAVES: LazyLock<[Certificate; 2]> =
    LazyLock::new(|| AUTHORITIES.each_ref().map(|authority| issue(authority, NAME).unwrap()));
static LISTS: LazyLock<[Crl; 2]> = LazyLock::new(|| {
    [0, 1].map(|n| AUTHORITIES[n].revoke(None, &LEAVES[n..=n], validity()).unwrap())
});
static SIGNER: LazyLock<SigningKey> =
    LazyLock::new(|| SigningKey::from_pkcs8_pem(&AUTHORITIES[0].key_pem().unwrap()).unwrap());

fn issue(authority: &Authority, name: &str) -> Result<Certificate> {
    let (key, names) = (KEYS[1].encapsulation_key(), [name, "192.0.2.1"]);
    Ok(authority.issue_with_rng(&key, &names, &[Role::Server], validity(), &mut coins)?)
}

fn roots() -> Vec<Certificate> {
    AUTHORITIES.iter().map(|authority| authority.certificate().clone()).collect()
}

fn verify(roots: Vec<Certificate>, chain: Vec<Certificate>, name: &str) -> Result<()> {
    verify_under(trusting(roots), chain, name)
}

fn verify_under(trust: Trust, chain: Vec<Certificate>, name: &str) -> Result<()> {
    let (mut identity, mut config) = (Identity::new(KEYS[1].clone()), ClientConfig::default());
    (identity.chain, config.kem) = (chain, KEYS[3].algorithm());
    (config.trust, config.server_name) = (trust, Some(name.into()));
    // The client then names its peer as soon as it has checked the chain.
    config.send_early = true;
    let mut server = ServerConfig::new(identity);
    server.accept_anyone = true;
    let mut server = Server::new(server)?.accept_with_rng(coins);
    let mut client = Client::new(config)?.connect_with_rng(coins)?;
    feed(&mut server, &take(&mut client), usize::MAX);
    feed(&mut client, &take(&mut server), usize::MAX);
    failure(&mut client).map_or(Ok(()), Err)?;
    let names = &client.peer().unwrap().names;
    assert!(!names.is_empty() && !names.concat().contains(char::is_control));
    Ok(())
}

/// What is signed, the algorithm and the signature.
fn parts(certificate: &Certificate) -> Vec<Any> {
    Vec::from_der(certificate.as_der()).unwrap()
}

fn sign(fields: AnyRef<'_>) -> Result<Vec<u8>> {
    let signature: DerSignature = SIGNER.sign(&fields.to_der()?);
    let signature = Any::encode_from(&BitStringRef::from_bytes(signature.as_bytes())?)?;
    Ok(vec![fields.into(), parts(&LEAVES[0]).remove(1), signature].to_der()?)
}

fn signed_part(list: &Crl) -> Any {
    Vec::<Any>::from_der(list.as_der()).unwrap().remove(0)
}

fn check_signed_list(input: &[u8]) -> Result<()> {
    let list = Crl::read_all(&sign(AnyRef::from_der(input)?)?)?.remove(0);
    assert!(!list.issuer().contains(char::is_control) && list.revoked().count() >= list.len());
    let next = AUTHORITIES[0].revoke(Some(&list), &[], validity())?;
    assert!(next.revoked().eq(list.revoked()));

    let mut trust = trusting(roots()[..1].into());
    trust.crls.push(list.clone());
    let is_listed = list.revoked().any(|(serial, _)| serial == LEAVES[0].serial());
    let is_accepted = verify_under(trust, LEAVES[..1].into(), NAME).is_ok();
    assert_eq!(is_accepted, !is_listed && list.validity().contains(&now()));
    Ok(())
}

fn check_signed(input: &[u8]) -> Result<()> {
    let all = Vec::<AnyRef<'_>>::from_der(input)?.into_iter().take(5);
    let all = all.map(|fields| Ok(Certificate::read_all(&sign(fields)?)?.remove(0)));
    let all = all.collect::<Result<Vec<_>>>()?;
    let [root, leaf, ..] = &all[..] else { return Ok(()) };
    assert!(!(leaf.subject() + &leaf.issuer()).contains(char::is_control));
    verify(vec![root.clone()], all[1..].into(), NAME)?;

    assert!(root.validity().contains(&now()) && leaf.validity().contains(&now()));
    let [root, leaf] =
        [root, leaf].map(|it| x509_cert::Certificate::from_der(it.as_der()).unwrap());
    let [root, leaf] = [root.tbs_certificate(), leaf.tbs_certificate()];
    assert!(root.get_extension::<BasicConstraints>().unwrap().unwrap().1.ca);
    assert!(leaf.get_extension::<KeyUsage>().unwrap().unwrap().1.key_encipherment());
    let purposes = leaf.get_extension::<ExtendedKeyUsage>().unwrap();
    assert!(purposes.is_none_or(|(_, purposes)| purposes.0.contains(&ID_KP_SERVER_AUTH)));
    assert!(all.len() > 2 || leaf.issuer() == root.subject());
    Ok(())
}

fn check(kind: u8, input: &[u8]) -> Result<()> {
    match kind % 6 {
        CHAIN => {
            let chain = Certificate::read_all(input)?;
            assert_eq!(Certificate::read_all(chain[0].to_pem().as_bytes()).unwrap(), chain[..1]);
            verify(roots(), chain.clone(), NAME)?;
            assert!(LEAVES.iter().any(|leaf| parts(leaf)[0] == parts(&chain[0])[0]));
        }
        SIGNED => check_signed(input)?,
        LIST => {
            let list = Crl::read_all(input)?.remove(0);
            assert_eq!(Crl::read_all(list.to_pem().as_bytes()).unwrap()[0].as_der(), list.as_der());
            list.verify(&roots())?;
            assert!(LISTS.iter().any(|genuine| signed_part(genuine) == signed_part(&list)));
        }
        SIGNED_LIST => check_signed_list(input)?,
        KEY => {
            let [first, second] = [0, 1].map(|n| move || Authority::read(input, roots().remove(n)));
            let authority =
                first().inspect_err(|error| check_message(error)).or_else(|_| second())?;
            assert!(LEAVES.contains(&issue(&authority, NAME).unwrap()));
        }
        _ => {
            let name = String::from_utf8_lossy(input);
            let leaf = issue(&AUTHORITIES[0], &name)?;
            verify(roots(), vec![leaf], &name.replace('*', "a")).unwrap();
        }
    }
    Ok(())
}

fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for (authority, leaf) in AUTHORITIES.iter().zip(&*LEAVES) {
        let key = authority.key_pem().unwrap();
        let key_der = kemkit::keyfile::read_blocks(key.as_bytes(), "PRIVATE KEY").unwrap();
        seeds.extend([(KEY, key.as_bytes().to_vec()), (KEY, key_der[0].to_vec())]);
        let file = leaf.to_pem() + &authority.certificate().to_pem();
        seeds.extend([(CHAIN, leaf.as_der().to_vec()), (CHAIN, file.into_bytes())]);
    }
    // An intermediate is the root with another subject, and the same key.
    let [root, leaf] = [AUTHORITIES[0].certificate(), &LEAVES[0]].map(|it| parts(it).remove(0));
    let renamed = |fields: &Any| {
        let mut der = fields.to_der().unwrap();
        let at = der.windows(4).rposition(|bytes| bytes == b"Root").unwrap();
        der[at] = b'S';
        Any::from_der(&der).unwrap()
    };
    for chain in [vec![root.clone(), renamed(&leaf), renamed(&root)], vec![root, leaf]] {
        seeds.push((SIGNED, chain.to_der().unwrap()));
    }
    for list in &*LISTS {
        seeds.extend([(LIST, list.as_der().to_vec()), (LIST, list.to_pem().into_bytes())]);
    }
    for list in [&LISTS[0], &AUTHORITIES[0].revoke(None, &[], validity()).unwrap()] {
        seeds.push((SIGNED_LIST, signed_part(list).to_der().unwrap()));
    }
    seeds.extend([NAME, "*.example.org", "::1"].map(|name| (ISSUE, name.into())));
    seeds.iter().for_each(|(kind, input)| check(*kind, input).unwrap());
    seeds.into_iter().map(|(kind, input)| [vec![kind], input].concat()).collect()
}

fuzz_target!(init: sow(seeds()), |input: &[u8]| {
    if let [kind, input @ ..] = input {
        check(*kind, input).unwrap_or_else(check_message);
    }
});
