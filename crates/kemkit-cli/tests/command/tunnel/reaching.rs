//! Unix sockets, the PROXY header, and the choice of KEMs.

use super::*;

#[cfg(unix)]
#[test]
fn unix_sockets_are_private_and_replace_only_stale_ones() {
    use std::os::unix::fs::PermissionsExt;
    use std::os::unix::net::{UnixListener, UnixStream};

    let folder = folder_with_keys();
    let path = |name: &str| folder.0.path().join(name);
    let mode = |name: &str| path(name).metadata().unwrap().permissions().mode() & 0o777;
    let service = UnixListener::bind(path("service")).unwrap();
    drop(UnixListener::bind(path("link")).unwrap());
    let serve = "tunnel serve --to unix:service --key server --anyone";
    let mut server = Daemon::start(&folder, &format!("{serve} --listen unix:link"));
    let flags = "--listen unix:front --socket-mode 660 --to unix:link --peer server.pub";
    let _client = Daemon::start(&folder, &format!("tunnel connect {flags}"));
    assert_eq!([mode("link"), mode("front")], [0o600, 0o660]);

    std::os::unix::fs::symlink("nowhere", path("symlink")).unwrap();
    for (name, cause) in
        [("link", "in use"), ("other", "not a socket"), ("symlink", "not a socket")]
    {
        folder.fail(&format!("{serve} --listen unix:{name}"), 1, cause);
    }
    folder.fail(&format!("{serve} --listen 0 --socket-mode 660"), 2, "needs --listen unix:PATH");

    let (mut caller, data) =
        (UnixStream::connect(path("front")).unwrap(), Stream::new("data").bytes(3_000_000));
    let (mut called, mut echo) = (service.accept().unwrap().0, Vec::new());
    std::thread::scope(|scope| {
        scope.spawn(|| (&caller).write_all(&data).and_then(|()| caller.shutdown(Shutdown::Write)));
        called.read_to_end(&mut echo).unwrap();
    });
    assert!(echo == data);
    called.write_all(b"bye").unwrap();
    drop(called);
    assert_eq!(std::io::read_to_string(&mut caller).unwrap(), "bye");
    assert!(server.awaits("sent 3 bytes, received 3000000").starts_with("unix:uid="));

    signal(&server, "TERM");
    assert!(server.process.wait().unwrap().success() && !path("link").exists());
}

#[test]
fn the_proxy_header_names_the_caller_before_anything_that_the_caller_sends() {
    let (folder, service) = (folder_with_keys(), TcpListener::bind("127.0.0.1:0").unwrap());
    folder.succeed("cert ca --name Example -a ecdsa-p256 -o ca");
    folder
        .succeed("cert issue client.pub --ca ca --name a.example --name ::1 --role client -o crt");
    let peer = [b"\xe0\x00\x47", fingerprint(&folder, "client").as_bytes()].concat();
    for (rule, fields) in [
        ("--ca ca.crt", [&peer[..], b"\xe1\x00\x0da.example,::1"].concat()),
        ("--allow client.pub", peer.clone()),
        ("--anyone", Vec::new()),
    ] {
        let to = service.local_addr().unwrap();
        let arguments =
            format!("tunnel serve --listen 0 --to {to} --key server --proxy-protocol {rule}");
        let server = Daemon::start(&folder, &arguments);
        let client = connect(&folder, &server.address, "--peer server.pub --key client --cert crt");
        let (mut caller, forged) =
            (TcpStream::connect(&client.address).unwrap(), b"PROXY UNKNOWN\r\n");
        caller.write_all(forged).and_then(|()| caller.shutdown(Shutdown::Write)).unwrap();
        let mut received = Vec::new();
        service.accept().unwrap().0.read_to_end(&mut received).unwrap();

        let port =
            |text: &str| text.split(':').nth(1).unwrap().parse::<u16>().unwrap().to_be_bytes();
        let expected: [&[u8]; 7] = [
            b"\r\n\r\n\0\r\nQUIT\n\x21\x11\x00",
            &[12 + fields.len() as u8],
            &[127, 0, 0, 1, 127, 0, 0, 1],
            &port(&server.awaits(": opened; ")),
            &port(&server.address),
            &fields,
            forged,
        ];
        assert_eq!(received, expected.concat(), "{rule}");
    }
}

#[test]
fn a_server_can_restrict_the_ephemeral_kems() {
    let (folder, service) = (folder_with_keys(), Service::start());
    let mut server =
        serve(&folder, &service, "--key server --anyone --kem ML-KEM-1024 --kem X-Wing");
    for (kem, is_accepted) in [("ML-KEM-512", false), ("ML-KEM-1024", true), ("X-Wing", true)] {
        let client = connect(&folder, &server.address, &format!("--peer server.pub --kem {kem}"));
        assert_eq!(open(&client).is_ok(), is_accepted, "{kem}");
    }
    server.logs("ephemeral KEM (ML-KEM-512) is not accepted");
}
