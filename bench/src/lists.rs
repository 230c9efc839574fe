//! Long allow-lists and revocation lists: how long the command takes to load them, and what they
//! cost a handshake.

use std::fs;
use std::ops::RangeInclusive;
use std::time::{Duration, SystemTime};

use harness::Suite;
use kemkit::any::{DecapsulationKey, EncapsulationKey};
use kemkit::keyfile::{self, Form};
use kemkit_tls::cert::{Authority, Crl, Role, SignatureAlgorithm};
use kemkit_tls::{Client, ClientConfig, Identity, Server, ServerConfig, Trust};
use p256::ecdsa::{DerSignature, SigningKey};
use p256::pkcs8::DecodePrivateKey;
use x509_cert::builder::{Builder, CrlBuilder};
use x509_cert::crl::RevokedCert;
use x509_cert::der::{Decode, Encode};
use x509_cert::serial_number::SerialNumber;
use x509_cert::time::Time;

use crate::kemtls::handshake;
use crate::results::{OURS, Results, microseconds, print_table};
use crate::site::Site;

const SIZES: [usize; 3] = [1_000, 10_000, 100_000];
const LONGEST: usize = SIZES[2];
/// This many clients take turns, so that the look-ups do not all hit one place.
const CLIENTS: usize = 32;

fn key() -> DecapsulationKey {
    DecapsulationKey::generate("ML-KEM-768".parse().unwrap()).unwrap()
}

fn validity() -> RangeInclusive<SystemTime> {
    SystemTime::now()..=SystemTime::now() + Duration::from_secs(30 * 86_400)
}

/// A list with serial numbers like kemkit's. It is signed here, because an authority revokes only
/// certificates that it has issued, and issuing so many takes minutes.
fn revocations(authority: &Authority, count: usize) -> Crl {
    let [start, end] =
        <[_; 2]>::from(validity().into_inner()).map(|it| Time::try_from(it).unwrap());
    let entries = (0..count as u128).map(|number| RevokedCert {
        serial_number: SerialNumber::new(&(1 << 126 | number).to_be_bytes()).unwrap(),
        revocation_date: start,
        crl_entry_extensions: None,
    });
    let issuer = x509_cert::Certificate::from_der(authority.certificate().as_der()).unwrap();
    let key = SigningKey::from_pkcs8_pem(&authority.key_pem().unwrap()).unwrap();
    let list: CrlBuilder =
        CrlBuilder::new_with_this_update(&issuer, 1u8.try_into().unwrap(), start).unwrap();
    let list = list.with_next_update(Some(end)).with_certificates(entries);
    let der = list.build::<_, DerSignature>(&key).unwrap().to_der().unwrap();
    Crl::read_all(&der).unwrap().remove(0)
}

pub fn run() {
    let authority = Authority::generate(SignatureAlgorithm::EcdsaP256, "CA", validity()).unwrap();
    let keys = Vec::from_iter((0..LONGEST).map(|_| key().encapsulation_key()));
    handshakes(&authority, &keys);
    loading(&authority, &keys);
}

/// The quickest mutual handshake is the one on which a look-up would show most.
fn handshakes(authority: &Authority, others: &[EncapsulationKey]) {
    // Both sides of a comparison have the same keys and certificates. Which of them a server
    // remembers depends on their hashes, and that matters more than any list.
    let (server_key, clients) = (key(), [(); CLIENTS].map(|()| key()));
    let public = clients.each_ref().map(DecapsulationKey::encapsulation_key);
    let issue = |key| authority.issue(key, &["client"], &[Role::Client], validity()).unwrap();
    let certificates = public.each_ref().map(issue);
    let ends = |trust: Trust| {
        let is_certified = !trust.authorities.is_empty();
        let mut config = ServerConfig::new(Identity::new(server_key.clone()));
        config.clients = Some(trust);
        let server = Server::new(config).unwrap();
        Vec::from_iter(clients.iter().zip(&certificates).map(|(key, certificate)| {
            let (mut config, mut identity) = (ClientConfig::default(), Identity::new(key.clone()));
            identity.chain.extend(is_certified.then(|| certificate.clone()));
            config.identity = Some(identity);
            config.server_key = Some(server_key.encapsulation_key());
            config.kem = "ML-KEM-EtM-768-Poly1305".parse().unwrap();
            (Client::new(config).unwrap(), server.clone())
        }))
    };
    let [mut pinned, mut certified] = [(); 2].map(|()| Trust::default());
    pinned.allowed = Some(public.iter().collect());
    certified.authorities.push(authority.certificate().clone());
    let [mut allowing, mut denying, mut revoking] =
        [&pinned, &pinned, &certified].map(Trust::clone);
    allowing.allowed = Some(others.iter().chain(&public).collect());
    denying.denied = others.iter().collect();
    revoking.crls.push(revocations(authority, LONGEST));

    let rules = [
        ("allowed", &pinned, allowing),
        ("denied", &pinned, denying),
        ("revoked", &certified, revoking),
    ];
    let (mut cases, names) = (Vec::new(), rules.each_ref().map(|rule| rule.0));
    for (scheme, without, with) in rules {
        let (short, long) = (ends(without.clone()), ends(with));
        let mut suite = Suite { cases: &mut cases, scheme, implementation: OURS };
        suite.each("without", "both ends", short, handshake);
        suite.each("with", "both ends", long, handshake);
    }
    let results = Results::measure(cases, 201);
    let rows = names.map(|rule| {
        let [without, with] = ["without", "with"].map(|case| results.ours(rule, case));
        let ratio = format!("{:.3}", with / without);
        vec![format!("{LONGEST} {rule}"), microseconds(without), microseconds(with), ratio]
    });
    print_table("List | Handshake without it, µs | With it, µs | Ratio", rows);
}

fn loading(authority: &Authority, keys: &[EncapsulationKey]) {
    let site = Site::new();
    let write = |name: &str, text: &str| fs::write(site.path(name), text).unwrap();
    write("key", &keyfile::write_private(&key(), Form::Seed).unwrap());
    write("ca.crt", &authority.certificate().to_pem());
    fs::create_dir(site.path("folder")).unwrap();

    let (mut file, mut written) = (String::new(), 0);
    let rows = SIZES.map(|size| {
        for (number, key) in keys.iter().enumerate().take(size).skip(written) {
            let pem = keyfile::write_public(key).unwrap();
            write(&format!("folder/{number}.pub"), &pem);
            file += &pem;
        }
        written = size;
        write("file", &file);
        write("ca.crl", &revocations(authority, size).to_pem());
        let costs = ["--allow file", "--allow folder", "--ca ca.crt --crl ca.crl"].map(|rule| {
            let check = format!("tunnel serve --check --listen 0 --to 1 --key key {rule}");
            site.cost(&site.kemkit, &check)
        });
        [&[size.to_string()], costs.as_flattened()].concat()
    });
    print_table("Entries | A file of keys, s | MB | A folder, s | MB | A CRL, s | MB", rows);
}
