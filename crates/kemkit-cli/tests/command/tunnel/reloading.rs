//! SIGHUP.

#![cfg(unix)]

use kemkit::keyfile;
use kemkit_tls::{Client, ClientConfig, Identity};

use super::*;

#[test]
fn twenty_rotations_of_a_certified_key_fail_no_connection() {
    let (folder, service) = (folder_with_keys(), Service::start());
    folder.succeed("cert ca --name Example -a ecdsa-p256 -o ca");
    let certify =
        "cert issue server.pub --ca ca --name a.example --role server -o server.crt --force";
    folder.succeed(certify);
    let server = serve(&folder, &service, "--key server --cert server.crt --allow client.pub");
    let flags = "--ca ca.crt --name a.example --peer server.pub --key client";
    let client = connect(&folder, &server.address, flags);
    let blocked = open(&client).unwrap();
    under_load(&client.address, |more_load| {
        for _ in 0..20 {
            folder.succeed("keygen -o server --force");
            folder.succeed(certify);
            reload(&server);
            more_load();
            client.awaits(&format!("{} a.example, fall-back", fingerprint(&folder, "server")));
        }
    });
    echo_and_close(&blocked, b"still here");
}

#[test]
fn twenty_rotations_of_a_pinned_key_fail_no_connection_in_either_order() {
    let (folder, service) = (folder_with_keys(), Service::start());
    let copy = |from: &str, to: &str| folder.write(to, folder.read(from));
    [("server", "previous"), ("server.pub", "pins")].iter().for_each(|(from, to)| copy(from, to));
    let server = serve(&folder, &service, "--key server --key previous --allow client.pub");
    let client = connect(&folder, &server.address, "--peer pins --key client");
    let blocked = open(&client).unwrap();
    under_load(&client.address, |more_load| {
        for round in 0..20 {
            folder.succeed("keygen -o new --force");
            let (new, old, peer) =
                (folder.read("new.pub"), folder.read("pins"), fingerprint(&folder, "new"));
            let are_clients_first = round % 2 == 0;
            if are_clients_first {
                folder.write("pins", [&old[..], &new].concat());
                reload(&client);
            }
            copy(if are_clients_first { "new" } else { "server" }, "previous");
            copy("new", "server");
            reload(&server);
            more_load();
            if are_clients_first {
                client.awaits(&format!("{peer}, fall-back"));
            }
            folder.write("pins", [new, old].concat());
            reload(&client);
            more_load();
            client.awaits(&format!("{peer}, pre-distributed"));
        }
    });
    echo_and_close(&blocked, b"still here");
}

#[test]
fn a_client_ends_its_connections_to_a_key_that_it_no_longer_pins() {
    let (folder, service) = (folder_with_keys(), Service::start());
    let server = serve(&folder, &service, "--key server --anyone");
    let mut client = connect(&folder, &server.address, "--peer server.pub");
    let socket = open(&client).unwrap();
    folder.write("server.pub", folder.read("other.pub"));
    signal(&client, "HUP");
    assert_reset(&socket);
    client.logs("ended by a reload: the peer's key is not listed");
}

#[test]
fn a_handshake_in_flight_is_judged_by_the_new_rules() {
    let (folder, service) = (folder_with_keys(), Service::start());
    folder.write("denied", "");
    let flags = "--key server --allow client.pub --allow other.pub --deny denied --timeout 600";
    let mut server = serve(&folder, &service, flags);
    let key = |name: &str| keyfile::read(&folder.read(name), &Default::default()).unwrap();
    // Each client gets as far as its Finished, and holds that back.
    let [denied, allowed] = ["client", "other"].map(|name| {
        let mut config = ClientConfig::default();
        config.server_key = Some(key("server.pub").encapsulation_key());
        config.identity = Some(Identity::new(key(name).decapsulation_key().unwrap()));
        let mut connection = Client::new(config).unwrap().connect().unwrap();
        let mut socket = TcpStream::connect(&server.address).unwrap();
        socket.write_all(connection.outgoing()).unwrap();
        connection.sent(connection.outgoing().len());
        while !connection.is_peer_confirmed() {
            let count = socket.read(connection.incoming()).unwrap();
            connection.received(count).unwrap();
        }
        kemkit_tls::Stream::new(connection, socket)
    });
    folder.write("denied", folder.read("client.pub"));
    reload(&server);

    let [denied, allowed] = [denied, allowed].map(|mut stream| stream.read_exact(&mut [0; 5]));
    assert!(denied.is_err() && allowed.is_ok());
    server.logs("ended by a reload");
    assert_eq!(service.connections.load(Ordering::SeqCst), 1);
}

#[test]
fn one_bad_file_keeps_all_the_old_settings() {
    let (folder, service) = (folder_with_keys(), Service::start());
    folder.write("allowed", folder.read("client.pub"));
    let server = serve(&folder, &service, "--key server --allow allowed --metrics 0");
    let client = connect(&folder, &server.address, "--peer server.pub --key client");
    let (socket, key) = (open(&client).unwrap(), folder.read("server"));

    folder.write("allowed", folder.read("other.pub"));
    folder.write("server", &key[..key.len() / 2]);
    fail_to_reload(&server, "server: ");
    folder.write("server", folder.read("other"));
    folder.write("allowed", &folder.read("other.pub")[..500]);
    fail_to_reload(&server, "allowed: ");
    assert_eq!(metric(&server, "last_reload_successful"), 0);
    echo_and_close(&open(&client).unwrap(), b"as before");

    folder.write("server", key);
    folder.write("allowed", folder.read("other.pub"));
    reload(&server);
    assert_reset(&socket);
    let series = ["reloads_total{result=\"failed\"}", "reloads_total{result=\"ok\"}"];
    assert_eq!(series.map(|series| metric(&server, series)), [2, 1]);
}

#[test]
fn a_reload_keeps_what_came_from_stdin_and_never_asks_for_a_password() {
    let (folder, service) = (folder_with_keys(), Service::start());
    let arguments =
        format!("tunnel serve --listen 0 --to {} --key - --key other --anyone", service.address);
    let mut command = folder.command(&arguments);
    command.stdin(std::fs::File::open(folder.0.path().join("server")).unwrap());
    let server = Daemon::spawn(command);
    let client = connect(&folder, &server.address, "--peer server.pub");
    reload(&server);
    echo_and_close(&open(&client).unwrap(), b"data");

    folder.write("password", "correct horse");
    folder.succeed("keygen -o other --force --password-file password");
    fail_to_reload(&server, "other: a reload cannot ask for its password");
}

#[cfg(target_os = "linux")]
#[test]
fn a_slow_reload_holds_up_neither_connections_nor_a_stop() {
    use std::os::fd::AsRawFd;

    let (folder, service) = (folder_with_keys(), Service::start());
    let mut server = serve(&folder, &service, "--key server --allow client.pub");
    let client = connect(&folder, &server.address, "--peer server.pub --key client");

    // Whoever opens a file that has a lease is made to wait. The lease's holder gets a signal, which
    // here is one that is ignored.
    const F_SETSIG: i32 = 10;
    let list = std::fs::File::open(folder.0.path().join("client.pub")).unwrap();
    // SAFETY: the descriptor is open, and these commands take only an integer.
    let control = |command, value: i32| unsafe { libc::fcntl(list.as_raw_fd(), command, value) };
    if control(F_SETSIG, libc::SIGURG) < 0 || control(libc::F_SETLEASE, libc::F_WRLCK) < 0 {
        return kemkit_testing::announce("SKIPPED: the file system has no leases");
    }
    signal(&server, "HUP");
    while control(libc::F_GETLEASE, 0) == libc::F_WRLCK {
        assert!(server.process.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(5));
    }
    echo_and_close(&open(&client).unwrap(), b"data");
    signal(&server, "TERM");
    assert!(server.process.wait().unwrap().success());
    assert!(server.log.iter().all(|line| !line.contains("reload")));
}
