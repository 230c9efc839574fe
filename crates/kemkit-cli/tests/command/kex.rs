//! `kex`, `kex serve` and `kex connect`, on loopback.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};

use kemkit::kex::{self, Auth, Client};
use serde_json::json;

use crate::{Daemon, Folder};

fn serve(folder: &Folder, flags: &str) -> Daemon {
    Daemon::start(folder, &format!("kex serve 0 {flags}"))
}

fn hello() -> Vec<u8> {
    Client::new("ML-KEM-768".parse().unwrap(), Auth::None, None, None).unwrap().start().unwrap().1
}

#[test]
fn the_default_table_has_both_kems_in_every_mode() {
    let folder = Folder::new();
    let rows = folder.json("kex --rounds 3 --json");
    let summary = |row: &serde_json::Value| {
        json!([
            row["auth"],
            row["kem"],
            row["static_kem"],
            row["client_bytes"],
            row["server_bytes"]
        ])
    };
    let (plain, etm) = ("ML-KEM-768", "ML-KEM-EtM-768-Poly1305");
    assert_eq!(
        Vec::from_iter(rows.as_array().unwrap().iter().map(summary)),
        [
            json!(["none", plain, null, 1224, 1116]),
            json!(["none", etm, null, 1224, 1132]),
            json!(["server", plain, plain, 2312, 1116]),
            json!(["server", etm, plain, 2312, 1132]),
            json!(["client", plain, plain, 1224, 2204]),
            json!(["client", etm, plain, 1224, 2220]),
            json!(["all", plain, plain, 2312, 2204]),
            json!(["all", etm, plain, 2312, 2220]),
        ]
    );
    assert!(rows[0]["rounds"] == 3 && rows[0]["median_us"].is_f64() && rows[0]["mean_us"].is_f64());
    let table = folder.succeed("kex --rounds 3");
    assert!(
        table.matches('%').count() == 4 && table.contains("stops no man in the middle"),
        "{table}"
    );
}

#[test]
fn a_slow_kem_gets_fewer_rounds_unless_they_are_asked_for() {
    let (folder, kex) = (Folder::new(), "kex --kem mceliece348864f --auth all --json");
    let row = &folder.json(kex)[0];
    assert!((3..5000).contains(&row["rounds"].as_u64().unwrap()));
    assert!(row["static_kem"] == "mceliece348864f" && row["client_bytes"] == 261_120 + 96 + 40);
    assert_eq!(folder.json(&format!("{kex} --rounds 2"))[0]["rounds"], 2);
}

#[test]
fn two_processes_agree_with_mceliece_in_both_roles() {
    let (folder, kem) = (Folder::new(), "mceliece348864f-EtM-CMAC");
    folder.succeed(&format!("keygen -a {kem} -o server"));
    let mut server = serve(&folder, &format!("--key server --kem {kem}"));
    let connect = format!("kex connect {} --peer server.pub --kem {kem}", server.address);
    assert_eq!(folder.json(&format!("{connect} --rounds 2 --json"))[0]["static_kem"], kem);
    server.logs("keys agreed: 2");
}

#[test]
fn wrong_flags_are_explained() {
    let folder = Folder::new();
    folder.fail("kex --static-kem ML-KEM-EtM-768-GMAC", 2, "recover a key that is reused");
    folder.fail("kex serve 0 --rounds 5", 2, "--rounds");
    folder.fail("kex serve 0 --password-file password", 2, "--key");
    for form in ["--auth none", "serve 0", "connect 0"] {
        folder.fail(&format!("kex {form} --static-kem X-Wing"), 2, "mode none has none");
    }
    folder.fail("kex --rounds 0", 2, "--rounds");
    folder.fail("kex connect 0 --rounds 10000001", 2, "--rounds");
    folder.fail("kex connect 0 --timeout 0", 2, "--timeout");
    folder.fail("kex connect 0 --key - --peer -", 2, "only one input");
    folder.fail("kex serve 0 --auth all", 2, "takes --key and --peer");
    folder.fail("kex connect 0 --auth server", 2, "takes --peer and no --key");
    folder.fail("kex connect localhost", 2, "HOST:PORT");
}

#[test]
fn two_processes_agree_and_both_name_what_differs() {
    let folder = Folder::new();
    for name in ["server", "client", "stranger"] {
        folder.succeed(&format!("keygen -a ML-KEM-768 -o {name}"));
    }
    let mut server = serve(&folder, "--key server --peer client.pub");
    let connect = format!("kex connect {} --rounds 5", server.address);
    for (flags, client_says, server_says) in [
        ("--key stranger --peer server.pub", "key confirmation failed", "key confirmation failed"),
        ("--key client --peer stranger.pub", "key confirmation failed", "key confirmation failed"),
        (
            "--peer server.pub",
            "this end uses server, the peer all",
            "this end uses all, the peer server",
        ),
        (
            "--key client --peer server.pub --kem ML-KEM-1024",
            "uses ML-KEM-1024, the peer ML-KEM-768",
            "uses ML-KEM-768 or ML-KEM-EtM-768-Poly1305, the peer ML-KEM-1024",
        ),
    ] {
        folder.fail(&format!("{connect} {flags}"), 1, client_says);
        server.logs(server_says);
    }
    let rows = folder.json(&format!("{connect} --key client --peer server.pub --json"));
    assert_eq!(rows[1]["auth"], "all");
    server.logs("keys agreed: 10");
}

#[test]
fn the_server_outlives_bad_clients_and_serves_beside_a_stalled_one() {
    let folder = Folder::new();
    let mut server = serve(&folder, "--timeout 600");
    let _stalled = TcpStream::connect(&server.address).unwrap();

    let oversized = [&hello()[..8], &[0xff; 4]].concat();
    let unreduced = [&hello()[..12], &[0xff; 1184]].concat();
    for (bytes, cause) in [
        (&b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"[..], "speaks HTTP"),
        (&hello()[..500], "the hello is truncated: expected 1196 bytes, got 500"),
        (&oversized, "expected 1196 bytes, got 4294967"),
        (&unreduced, "modulus check"),
        (&hello(), "closed the connection before its confirmation"),
    ] {
        let mut socket = TcpStream::connect(&server.address).unwrap();
        socket.write_all(bytes).and_then(|()| socket.shutdown(Shutdown::Write)).unwrap();
        server.logs(cause);
    }
    folder.succeed(&format!("kex connect {} --rounds 2", server.address));
    server.logs("keys agreed: 4");
    folder.fail(&format!("kex serve {}", server.address), 1, "in use");
}

#[test]
fn a_stalled_peer_is_timed_out_by_either_end() {
    let folder = Folder::new();
    let mut server = serve(&folder, "--timeout 1");
    let mut stalled = TcpStream::connect(&server.address).unwrap();
    stalled.write_all(&hello()[..100]).unwrap();
    server.logs("timed out after 1 s waiting for the hello");

    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    folder.fail(
        &format!("kex connect {} --timeout 1", silent.local_addr().unwrap()),
        1,
        "timed out",
    );
}

#[test]
fn a_refused_client_cannot_hold_its_connection_open() {
    let mut server = serve(&Folder::new(), "--timeout 600");
    let mut client = TcpStream::connect(&server.address).unwrap();
    client.write_all(&[&hello()[..12], &[0xff; 1184]].concat()).unwrap();
    server.logs("modulus check");
}

#[test]
fn a_client_heeds_what_follows_its_last_confirmation() {
    for (refuses, cause) in
        [(true, "the peer gave up: key confirmation failed"), (false, "nobody asked for")]
    {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let arguments =
            format!("kex connect {} --kem ML-KEM-768 --rounds 1", listener.local_addr().unwrap());
        let server = std::thread::spawn(move || {
            let server =
                kex::Server::new(&["ML-KEM-768".parse().unwrap()], Auth::None, None, None).unwrap();
            let (mut socket, mut hello, mut confirmation) =
                (listener.accept().unwrap().0, [0; 1196], [0; 28]);
            socket.read_exact(&mut hello).unwrap();
            let (state, reply) = server.respond(&hello).unwrap();
            socket.write_all(&reply).and_then(|()| socket.read_exact(&mut confirmation)).unwrap();
            confirmation[27] ^= 1;
            let alert = state.finish(&confirmation).unwrap_err().alert().unwrap();
            socket.write_all(if refuses { &alert } else { &reply }).unwrap();
        });
        Folder::new().fail(&arguments, 1, cause);
        server.join().unwrap();
    }
}

/// A connection on which one key has been agreed.
fn agree(server: &Daemon) -> TcpStream {
    let client = Client::new("ML-KEM-768".parse().unwrap(), Auth::None, None, None).unwrap();
    let ((state, hello), mut reply) = (client.start().unwrap(), [0; 1116]);
    let mut socket = TcpStream::connect(&server.address).unwrap();
    socket.write_all(&hello).and_then(|()| socket.read_exact(&mut reply)).unwrap();
    socket.write_all(&state.finish(&reply).unwrap().1).unwrap();
    socket
}

#[test]
fn a_client_beyond_the_limit_is_refused_until_another_leaves() {
    rlimit::increase_nofile_limit(8192).unwrap();
    let folder = Folder::new();
    let mut server = serve(&folder, "--timeout 600");
    let clients = Vec::from_iter((0..1001).map(|_| agree(&server)));
    server.logs("refused at the limit of 1000 connections");
    drop(clients);
    (0..1000).for_each(|_| server.logs("keys agreed: 1"));
    folder.succeed(&format!("kex connect {} --rounds 2", server.address));
}

#[test]
fn silent_sockets_evict_each_other_and_keep_no_client_out() {
    rlimit::increase_nofile_limit(8192).unwrap();
    let folder = Folder::new();
    let mut server = serve(&folder, "--timeout 600");
    let silent = Vec::from_iter((0..1024).map(|_| TcpStream::connect(&server.address).unwrap()));
    folder.succeed(&format!("kex connect {} --rounds 2", server.address));
    let oldest = silent[0].local_addr().unwrap();
    server.logs(&format!("{oldest}: keys agreed: 0; error: evicted at the limit of 1024"));
    server.logs("keys agreed: 4");
}

#[test]
fn a_log_that_nobody_reads_keeps_no_client_out_and_says_what_it_dropped() {
    let folder = Folder::new();
    let (server, log) = Daemon::with_unread_log(folder.command("kex serve 0"));
    server.fill_log(11_000);
    folder.succeed(&format!("kex connect {} --rounds 2", server.address));
    assert!(log.map(Result::unwrap).any(|line| line.contains("lines were dropped")));
}

#[test]
fn json_that_nobody_reads_keeps_no_client_out() {
    let folder = Folder::new();
    let mut command = folder.command("kex serve 0 --json");
    command.stdout(std::process::Stdio::piped());
    let server = Daemon::spawn(command);
    server.fill_log(2500);
    folder.succeed(&format!("kex connect {} --rounds 2", server.address));
}
