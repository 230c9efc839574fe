//! Who may connect, and the checks of certificates and CRLs at the start and while running.

#![cfg(unix)]

use std::ops::RangeInclusive;
use std::time::SystemTime;

use kemkit::keyfile;
use kemkit_tls::cert::{Authority, Role};

use super::*;

const DAY: Duration = Duration::from_secs(24 * 3600);

fn folder_with_certificates() -> Folder {
    let folder = folder_with_keys();
    folder.succeed("cert ca --name Example -a ecdsa-p256 -o ca");
    for (key, role) in [("server", "server"), ("client", "client"), ("other", "client")] {
        folder.succeed(&format!(
            "cert issue {key}.pub --ca ca --name {key}.apps.example --role {role} -o {key}.crt"
        ));
    }
    folder.succeed("cert crl --ca ca");
    folder
}

fn certified_clients(folder: &Folder, server: &Daemon) -> [Daemon; 2] {
    ["client", "other"].map(|key| {
        connect(folder, &server.address, &format!("--peer server.pub --key {key} --cert {key}.crt"))
    })
}

#[test]
fn a_revoked_clients_connection_ends_at_the_reload_and_no_other() {
    let (folder, service) = (folder_with_certificates(), Service::start());
    let server = serve(&folder, &service, "--key server --ca ca.crt --crl ca.crl");
    let clients = certified_clients(&folder, &server);
    let [kept, revoked] = clients.each_ref().map(|client| open(client).unwrap());
    folder.succeed("cert revoke other.crt --ca ca");
    signal(&server, "HUP");
    assert_reset(&revoked);
    assert!(server.awaits("ended by a reload").contains("other.apps.example"));
    assert!(open(&clients[1]).is_err());
    server.awaits("revoked");
    echo_and_close(&kept, b"unharmed");
}

#[test]
fn a_client_refuses_a_revoked_server() {
    let (folder, service) = (folder_with_certificates(), Service::start());
    let server = serve(&folder, &service, "--key server --cert server.crt --anyone");
    let flags = "--ca ca.crt --crl ca.crl --name server.apps.example";
    let client = connect(&folder, &server.address, flags);
    let socket = open(&client).unwrap();
    folder.succeed("cert revoke server.crt --ca ca");
    reload(&client);
    assert_reset(&socket);
    assert!(open(&client).is_err());
}

#[test]
fn names_narrow_an_authority_and_a_denial_beats_every_rule() {
    let (folder, service) = (folder_with_certificates(), Service::start());
    folder.write("both", [folder.read("client.pub"), folder.read("other.pub")].concat());
    folder.succeed("pubkey client --encoding jwk -o client.jwk");
    let pem = String::from_utf8(folder.read("other.pub")).unwrap();
    folder.write("other.b64", pem.split("-----").nth(2).unwrap());
    for (rules, expected) in [
        ("--ca ca.crt --allow-name *.apps.example", [true, true]),
        ("--ca ca.crt --allow-name other.apps.example", [false, true]),
        ("--ca ca.crt --allow-name *.example --allow client.pub", [true, false]),
        ("--allow both", [true, true]),
        ("--allow client.jwk --allow other.b64", [true, true]),
        ("--allow both --ca ca.crt --deny other.pub", [true, false]),
    ] {
        let server = serve(&folder, &service, &format!("--key server {rules}"));
        let clients = certified_clients(&folder, &server);
        assert_eq!(clients.each_ref().map(|client| open(client).is_ok()), expected, "{rules}");
    }
    for flags in ["--deny both", "--allow-name a.example", "--crl ca.crl"] {
        let serve = format!("tunnel serve --listen 0 --to 1 --key server {flags}");
        folder.fail(&format!("{serve} --anyone"), 2, "cannot be used");
        folder.fail(&serve, 2, "--ca");
    }
}

#[test]
fn a_folder_is_read_again_and_may_become_empty() {
    let (folder, service) = (folder_with_keys(), Service::start());
    std::fs::create_dir(folder.0.path().join("clients")).unwrap();
    let server = serve(&folder, &service, "--key server --allow clients");
    let client = connect(&folder, &server.address, "--peer server.pub --key client");
    assert!(open(&client).is_err());
    folder.write("clients/client.pub", folder.read("client.pub"));
    reload(&server);
    let socket = open(&client).unwrap();
    std::fs::remove_file(folder.0.path().join("clients/client.pub")).unwrap();
    reload(&server);
    assert_reset(&socket);
}

fn certify_server(folder: &Folder, validity: RangeInclusive<SystemTime>) {
    let (now, algorithm) = (SystemTime::now(), "ecdsa-p256".parse().unwrap());
    let authority =
        Authority::generate(algorithm, "Old", now - 999 * DAY..=now + 999 * DAY).unwrap();
    let key = keyfile::read(&folder.read("server.pub"), &Default::default()).unwrap();
    let issued =
        authority.issue(&key.encapsulation_key(), &["a.example"], &[Role::Server], validity);
    folder.write("server.crt", issued.unwrap().to_pem());
}

#[test]
fn a_certificate_or_a_crl_that_cannot_work_is_refused_at_the_start() {
    let (folder, now) = (folder_with_certificates(), SystemTime::now());
    folder.succeed("cert ca --name Another -a ecdsa-p256 -o another");
    for mode in ["", "--check"] {
        let serve = format!("tunnel serve --listen 0 --to 1 --key server {mode}");
        for (validity, cause) in [
            (now - 2 * DAY..=now - DAY, "server.crt: the certificate expired at 20"),
            (now + DAY..=now + 2 * DAY, "server.crt: the certificate is not valid until 20"),
        ] {
            certify_server(&folder, validity);
            folder.fail(&format!("{serve} --cert server.crt --anyone"), 1, cause);
        }
        folder.fail(&format!("{serve} --cert other.crt --anyone"), 1, "for none of the keys");
        folder.fail(&format!("{serve} --ca another.crt --crl ca.crl"), 1, "ca.crl");
    }
}

#[test]
fn a_certificates_end_is_logged_ahead_and_again_when_it_comes() {
    let (folder, service) = (folder_with_certificates(), Service::start());
    let now = SystemTime::now();
    certify_server(&folder, now - 300 * DAY..=now + 20 * DAY);
    let flags = "--key server --cert server.crt --ca ca.crt --crl ca.crl --metrics 0";
    let server = serve(&folder, &service, flags);
    assert!(server.awaits("warning: the certificate server.crt expires").contains("in 19 days"));
    let end_of = |file: &str, kind: &str| {
        let labels = format!("file=\"{file}\",kind=\"{kind}\",tunnel=\"serve\"");
        SystemTime::UNIX_EPOCH
            + Duration::from_secs(metric(&server, &format!("expiry_timestamp_seconds{{{labels}}}")))
    };
    assert!(
        (now + 20 * DAY).duration_since(end_of("server.crt", "certificate")).unwrap().as_secs() < 1
    );
    assert!(
        end_of("ca.crl", "crl") > now + DAY && end_of("ca.crt", "authority") > now + 3000 * DAY
    );

    // A busy machine may need longer to reload than the certificate lasts.
    for seconds in [2, 10, 50] {
        certify_server(&folder, now - DAY..=SystemTime::now() + Duration::from_secs(seconds));
        signal(&server, "HUP");
        if server.awaits("reload") == "reloaded" {
            break;
        }
    }
    server.awaits("error: the certificate server.crt expired at");
    fail_to_reload(&server, "expired");
}

#[test]
fn a_reload_refuses_an_older_crl_and_an_emptied_deny_list() {
    let (folder, service) = (folder_with_certificates(), Service::start());
    let older = folder.read("ca.crl");
    folder.succeed("cert revoke other.crt --ca ca");
    let newer = folder.read("ca.crl");
    folder.write("denied", folder.read("client.pub"));
    let server = serve(&folder, &service, "--key server --ca ca.crt --crl ca.crl --deny denied");
    let clients = certified_clients(&folder, &server);

    folder.write("ca.crl", older);
    fail_to_reload(&server, "ca.crl is older than the list in use");
    folder.write("ca.crl", newer);
    folder.write("denied", "");
    fail_to_reload(&server, "denied has become empty");
    assert!(clients.iter().all(|client| open(client).is_err()));

    folder.write("denied", "# Nobody");
    reload(&server);
    echo_and_close(&open(&clients[0]).unwrap(), b"admitted again");
    // This is another authority of the same name, whose first list has a lower number.
    folder.succeed("cert ca --name Example -a ecdsa-p256 -o ca --force");
    reload(&server);
}

#[test]
fn every_list_takes_chains_beside_bare_keys_of_any_size() {
    let (folder, service) = (folder_with_certificates(), Service::start());
    folder.succeed("keygen -a mceliece348864f -o large");
    let join = |name, parts: &[&str]| {
        folder.write(name, Vec::from_iter(parts.iter().flat_map(|part| folder.read(part))))
    };
    join("allowed", &["client.crt", "ca.crt", "other.pub"]);
    join("denied", &["large.pub", "other.crt", "ca.crt"]);
    join("peers", &["other.crt", "ca.crt", "large.pub", "server.crt"]);
    let server = serve(&folder, &service, "--key server --allow allowed --deny denied");
    let [allowed, denied] = ["client", "other"]
        .map(|key| connect(&folder, &server.address, &format!("--peer peers --key {key}")));
    echo_and_close(&open(&allowed).unwrap(), b"data");
    assert!(open(&denied).is_err());
    folder.fail("tunnel serve --listen 0 --to 1 --key server --allow ca.crt", 1, "ca.crt");
}
