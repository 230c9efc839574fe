//! `cert`, and tunnels that use what it issues.

use super::*;

#[test]
fn certificates_carry_a_client_over_a_change_of_key() {
    let (folder, service) = (folder_with_keys(), Service::start());
    folder.succeed("cert ca --name Example -o ca");
    folder.succeed("cert issue server.pub --ca ca --name server.example --name ::1 --role server -o server.crt");
    folder.succeed(
        "cert issue client.pub --ca ca --name client.example --days 1 --role client -o client.crt",
    );
    let mut server = serve(&folder, &service, "--key server --cert server.crt --ca ca.crt");
    for (trust, server_logs, client_logs) in [
        ("--name server.example", "client.example, full handshake", "server.example ::1, full"),
        (
            "--name server.example --peer other.pub",
            "client.example, fall-back",
            "server.example ::1, fall-back",
        ),
        (
            "--name wrong.example --peer other.pub",
            "does not accept our certificate",
            "not for wrong.example",
        ),
    ] {
        let mut client = connect(
            &folder,
            &server.address,
            &format!("--key client --cert client.crt --ca ca.crt {trust}"),
        );
        open(&client).iter().for_each(|socket| echo_and_close(socket, b"data"));
        server.logs(server_logs);
        client.logs(client_logs);
    }
    assert_eq!(service.connections.load(Ordering::SeqCst), 2);
}

#[test]
fn a_certificate_serves_only_in_its_roles() {
    let (folder, service) = (folder_with_keys(), Service::start());
    folder.succeed("cert ca --name Example -a ecdsa-p256 -o ca");
    let issue = "cert issue server.pub --ca ca --name a.example";
    folder.fail(&format!("{issue} -o out"), 2, "--role");
    folder.fail(&format!("{issue} --role both -o out"), 2, "server, client");
    folder.succeed(&format!("{issue} --role server -o server.crt"));
    folder.succeed(&format!("{issue} --role client -o client.crt"));
    folder.succeed(&format!("{issue} --role client --role server -o both.crt"));

    let flags = "--listen 0 --to 1 --key server --ca ca.crt";
    folder.fail(
        &format!("tunnel serve {flags} --cert client.crt"),
        1,
        "not issued for the role server",
    );
    folder.fail(
        &format!("tunnel connect {flags} --name a.example --cert server.crt"),
        1,
        "not issued for the role client",
    );
    let flags = "--key server --cert both.crt --ca ca.crt";
    let server = serve(&folder, &service, flags);
    let client = connect(&folder, &server.address, &format!("{flags} --name a.example"));
    echo_and_close(&open(&client).unwrap(), b"data");
}

#[test]
fn an_authoritys_key_may_have_a_password() {
    let folder = folder_with_keys();
    folder.write("password", "correct horse\n");
    folder.write("wrong", "battery staple\n");
    folder.fail(
        "cert ca --name Example --password-file password -o password --force",
        2,
        "would destroy",
    );
    folder.succeed("cert ca --name Example --password-file password -o ca");
    assert!(folder.read("ca").starts_with(b"-----BEGIN ENCRYPTED PRIVATE KEY-----"));

    let issue = "cert issue server.pub --ca ca --name a.example --role server";
    folder.fail(&format!("{issue} --password-file wrong -o out"), 1, "password");
    folder.fail(
        &format!("{issue} --password-file password -o password --force"),
        2,
        "would destroy",
    );
    folder.succeed(&format!("{issue} --password-file password -o server.crt"));
    assert_eq!(fingerprint(&folder, "server.crt"), fingerprint(&folder, "server"));
}
