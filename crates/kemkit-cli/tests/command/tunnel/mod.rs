//! `tunnel` and `cert`, with real processes on loopback.

mod certificates;
mod config;
mod failures;
mod reaching;
mod reloading;
mod replacing;
mod rules;
mod seeing;
mod strangers;

use std::io::{ErrorKind, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use kemkit_testing::Stream;

use crate::daemon::address_in;
use crate::{Daemon, Folder};

/// Greets each connection, echoes it, and says goodbye once the other side has half-closed.
struct Service {
    address: String,
    connections: Arc<AtomicUsize>,
}

impl Service {
    fn start() -> Self {
        let (listener, connections) =
            (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(AtomicUsize::new(0)));
        let service = Self {
            address: listener.local_addr().unwrap().to_string(),
            connections: connections.clone(),
        };
        std::thread::spawn(move || {
            for mut socket in listener.incoming().map(Result::unwrap) {
                connections.fetch_add(1, Ordering::SeqCst);
                std::thread::spawn(move || {
                    socket.write_all(b"hello")?;
                    std::io::copy(&mut &socket, &mut &socket)?;
                    socket.write_all(b"bye")
                });
            }
        });
        service
    }
}

fn folder_with_keys() -> Folder {
    let folder = Folder::new();
    for name in ["server", "client", "other"] {
        folder.succeed(&format!("keygen -o {name}"));
    }
    folder
}

fn serve(folder: &Folder, service: &Service, flags: &str) -> Daemon {
    Daemon::start(folder, &format!("tunnel serve --listen 0 --to {} {flags}", service.address))
}

fn connect(folder: &Folder, to: &str, flags: &str) -> Daemon {
    Daemon::start(folder, &format!("tunnel connect --listen 0 --to {to} {flags}"))
}

/// A connection that has reached the service.
fn open(entrance: &Daemon) -> std::io::Result<TcpStream> {
    open_at(&entrance.address)
}

fn open_at(address: &str) -> std::io::Result<TcpStream> {
    let (mut socket, mut greeting) = (TcpStream::connect(address)?, [0; 5]);
    socket.set_read_timeout(Some(Duration::from_secs(60)))?;
    socket.read_exact(&mut greeting)?;
    assert_eq!(&greeting, b"hello");
    Ok(socket)
}

fn echo_and_close(mut socket: &TcpStream, data: &[u8]) {
    let mut echo = Vec::new();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            socket.write_all(data).and_then(|()| socket.shutdown(Shutdown::Write)).unwrap()
        });
        socket.read_to_end(&mut echo).unwrap();
    });
    assert!(echo == [data, b"bye"].concat());
}

#[track_caller]
fn assert_reset(mut socket: &TcpStream) {
    assert_eq!(socket.read(&mut [0]).unwrap_err().kind(), ErrorKind::ConnectionReset);
}

/// Runs `steps` while three callers make one connection after another, each of which must succeed.
/// The function that `steps` gets waits until some more of them have.
fn under_load(address: &str, steps: impl FnOnce(&dyn Fn())) {
    struct Done<'a>(&'a AtomicBool);
    impl Drop for Done<'_> {
        fn drop(&mut self) {
            self.0.store(true, Ordering::SeqCst);
        }
    }
    let (is_done, (made, connections)) = (AtomicBool::new(false), std::sync::mpsc::channel());
    std::thread::scope(|scope| {
        for made in [made.clone(), made.clone(), made] {
            let is_done = &is_done;
            scope.spawn(move || {
                while !is_done.load(Ordering::SeqCst) {
                    echo_and_close(&open_at(address).unwrap(), b"load");
                    made.send(()).unwrap();
                }
            });
        }
        let _done = Done(&is_done);
        steps(&|| {
            connections.try_iter().for_each(drop);
            (0..4).for_each(|_| connections.recv().unwrap());
        });
    });
}

fn metrics_address(end: &Daemon) -> String {
    let rest = end.preamble.iter().find_map(|line| line.split_once("serving metrics on "));
    rest.unwrap().1.split('"').next().unwrap().to_owned()
}

/// The status and the body.
fn get(end: &Daemon, path: &str) -> (u16, String) {
    let (mut socket, mut reply) =
        (TcpStream::connect(metrics_address(end)).unwrap(), String::new());
    socket.write_all(format!("GET {path} HTTP/1.1\r\nHost: a\r\n\r\n").as_bytes()).unwrap();
    socket.read_to_string(&mut reply).unwrap();
    (reply[9..12].parse().unwrap(), reply.split_once("\r\n\r\n").unwrap().1.to_owned())
}

#[track_caller]
fn metric(end: &Daemon, series: &str) -> u64 {
    let (text, start) = (get(end, "/metrics").1, format!("kemkit_tunnel_{series} "));
    let value = text.lines().find_map(|line| line.strip_prefix(&start));
    value.unwrap_or_else(|| panic!("no {series} in {text}")).parse().unwrap()
}

fn next_line(end: &Daemon) -> String {
    end.log.recv_timeout(Duration::from_secs(60)).unwrap()
}

fn fingerprint(folder: &Folder, key: &str) -> String {
    folder.json(&format!("inspect {key} --json"))["fingerprint"].as_str().unwrap().to_owned()
}

#[test]
fn data_flows_both_ways_past_a_half_close_and_each_end_logs_its_peer() {
    let (folder, service) = (folder_with_keys(), Service::start());
    let mut server = serve(&folder, &service, "--key server --allow other.pub --allow client.pub");
    let mut client = connect(
        &folder,
        &server.address,
        "--peer server.pub --key client --kem ML-KEM-EtM-768-Poly1305",
    );
    echo_and_close(&open(&client).unwrap(), &Stream::new("data").bytes(20_000_000));
    server.logs(&format!(
        "peer {}, pre-distributed key; sent 20000008 bytes",
        fingerprint(&folder, "client")
    ));
    client.logs(&format!(
        "peer {}, pre-distributed key; sent 20000000 bytes",
        fingerprint(&folder, "server")
    ));
}

#[test]
fn a_client_is_told_if_its_key_is_never_asked_for() {
    let (folder, service) = (folder_with_keys(), Service::start());
    for (rule, key, is_told) in [
        ("--anyone", "--key client", true),
        ("--anyone", "", false),
        ("--allow client.pub", "--key client", false),
    ] {
        let server = serve(&folder, &service, &format!("--key server {rule}"));
        let client = connect(&folder, &server.address, &format!("--peer server.pub {key}"));
        let socket = open(&client).unwrap();
        // The warning does not wait for the connection to end.
        if is_told {
            assert!(next_line(&client).contains("did not ask for our key"));
        }
        echo_and_close(&socket, b"first");
        echo_and_close(&open(&client).unwrap(), b"second");
        for line in [client.awaits(": closed; "), client.awaits(": closed; ")] {
            assert!(line.starts_with("127.0.0.1:"), "{line}");
            assert_eq!(line.contains("our key was not asked for"), is_told, "{line}");
        }
    }
}

#[test]
fn each_warning_about_an_algorithm_is_printed_once() {
    let folder = folder_with_keys();
    folder.succeed("keygen -a mceliece348864f -o old");
    let warning = "mceliece348864f".parse::<kemkit::any::Algorithm>().unwrap().warning().unwrap();
    // The address is taken, so the command ends after its warnings.
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    for (flags, count) in [
        ("serve --key server --key old --key old --anyone", 1),
        ("connect --peer old.pub --peer server.pub", 1),
        ("serve --key server --allow client.pub", 0),
        ("connect --peer server.pub --key client", 0),
    ] {
        let arguments = format!("tunnel {flags} --listen {} --to 1", taken.local_addr().unwrap());
        let said = String::from_utf8(folder.command(&arguments).output().unwrap().stderr).unwrap();
        assert!(said.contains("cannot listen") && said.matches(warning).count() == count, "{said}");
    }
}

#[test]
fn a_server_may_have_a_mceliece_key() {
    let (folder, service) = (Folder::new(), Service::start());
    folder.succeed("keygen -a mceliece348864f -o server");
    let server = serve(&folder, &service, "--key server --anyone");
    let client = connect(&folder, &server.address, "--peer server.pub");
    echo_and_close(&open(&client).unwrap(), b"data");
    folder.fail(
        "tunnel connect --listen 0 --to 1 --peer server.pub --key server",
        1,
        "has 261120 bytes",
    );
    folder.succeed("keygen -o new");
    let arguments = "tunnel connect --listen 0 --to 1 --peer new.pub --peer server.pub";
    folder.fail(arguments, 2, "can only be the first --peer");
}

#[test]
fn the_service_hears_nothing_of_a_failed_or_replayed_handshake() {
    let (folder, service) = (folder_with_keys(), Service::start());
    let mut server = serve(&folder, &service, "--key server --allow client.pub --timeout 2");
    for (flags, server_logs, client_logs) in [
        ("--peer server.pub --key other", "key is not listed", "not one that it lists"),
        ("--peer server.pub", "client has no key", "requires a client key"),
        ("--peer other.pub --key client", "not one that it lists", "key is not listed"),
    ] {
        let mut client = connect(&folder, &server.address, flags);
        assert_eq!(open(&client).unwrap_err().kind(), ErrorKind::ConnectionReset);
        server.logs(server_logs);
        client.logs(client_logs);
    }

    let recorder = TcpListener::bind("127.0.0.1:0").unwrap();
    let client = connect(
        &folder,
        &recorder.local_addr().unwrap().to_string(),
        "--peer server.pub --key client --timeout 1",
    );
    let (_caller, mut first_flight) = (TcpStream::connect(&client.address).unwrap(), Vec::new());
    recorder.accept().unwrap().0.read_to_end(&mut first_flight).unwrap();
    for (bytes, cause) in [
        (&first_flight[..], "timed out after 2 s, waiting for the peer's Finished"),
        (b"GET / HTTP/1.1\r\n\r\n", "speaks HTTP"),
    ] {
        let mut socket = TcpStream::connect(&server.address).unwrap();
        socket.write_all(bytes).unwrap();
        server.logs(cause);
    }
    assert_eq!(service.connections.load(Ordering::SeqCst), 0);
}

#[test]
fn a_server_that_dies_resets_the_callers_connection() {
    let (folder, service) = (folder_with_keys(), Service::start());
    let server = serve(&folder, &service, "--key server --anyone");
    let mut client = connect(&folder, &server.address, "--peer server.pub");
    let mut socket = open(&client).unwrap();
    drop(server);
    assert_eq!(socket.read(&mut [0]).unwrap_err().kind(), ErrorKind::ConnectionReset);
    client.logs("reset");
}

#[test]
fn connections_beyond_the_limit_are_refused() {
    let (folder, service) = (folder_with_keys(), Service::start());
    let mut server = serve(&folder, &service, "--key server --anyone --max-connections 1");
    let mut client = connect(&folder, &server.address, "--peer server.pub --max-connections 1");
    let other_client = connect(&folder, &server.address, "--peer server.pub");
    let first = open(&client).unwrap();
    for end in [&client, &other_client] {
        assert_eq!(open(end).unwrap_err().kind(), ErrorKind::ConnectionReset);
    }
    client.logs("refused at the limit of 1");
    server.logs("refused at the limit of 1");
    echo_and_close(&first, b"unharmed");
}

#[cfg(unix)]
fn signal(end: &Daemon, name: &str) {
    let kill = format!("kill -{name} {}", end.process.id());
    assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

#[cfg(unix)]
#[track_caller]
fn reload(end: &Daemon) {
    signal(end, "HUP");
    let line =
        std::iter::repeat_with(|| end.awaits("reload")).find(|it| !it.contains("by a reload"));
    assert_eq!(line.unwrap(), "reloaded");
}

#[cfg(unix)]
#[track_caller]
fn fail_to_reload(end: &Daemon, cause: &str) {
    signal(end, "HUP");
    let line = end.awaits("reload");
    assert!(line.contains("the old settings stay") && line.contains(cause), "{line}");
}

#[cfg(unix)]
#[test]
fn a_second_ctrl_c_does_not_wait() {
    let (folder, service) = (folder_with_keys(), Service::start());
    let mut server = serve(&folder, &service, "--key server --anyone --timeout 4294967295");
    let client = connect(&folder, &server.address, "--peer server.pub");
    let _idle = open(&client).unwrap();
    for logged in ["stopping", "cut off"] {
        signal(&server, "INT");
        server.logs(logged);
    }
    assert!(server.process.wait().unwrap().success());
}

/// A command that runs after the shell's `ulimit LIMIT`.
#[cfg(target_os = "linux")]
fn within(folder: &Folder, limit: &str, arguments: &str) -> std::process::Command {
    let script = format!("trap '' XFSZ; ulimit {limit}; exec \"$0\" {arguments}");
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_kemkit")]).current_dir(&folder.0);
    shell
}

#[cfg(target_os = "linux")]
fn limited(folder: &Folder, limit: &str, arguments: &str) -> (Option<i32>, String) {
    let output = within(folder, limit, arguments).output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[cfg(target_os = "linux")]
#[test]
fn too_few_descriptors_or_too_little_disk_is_a_plain_failure() {
    let folder = folder_with_keys();
    for limit in 6..10 {
        let arguments = "tunnel serve --listen 0 --to 1 --key server --anyone";
        let (status, message) = limited(&folder, &format!("-n {limit}"), arguments);
        assert!(status == Some(1) && message.contains("enough files"), "{message}");
    }
    // The key fits, and its certificate does not.
    let before = folder.listing();
    let (status, message) = limited(&folder, "-f 2", "cert ca --name Example -o ca");
    assert!(status == Some(1) && message.contains("cannot write ca.crt"), "{message}");
    assert_eq!(folder.listing(), before);
}

#[cfg(unix)]
#[test]
fn sigterm_lets_connections_finish_and_cuts_off_the_rest() {
    let (folder, service) = (folder_with_keys(), Service::start());
    let mut server = serve(&folder, &service, "--key server --anyone --timeout 3");
    let client = connect(&folder, &server.address, "--peer server.pub");
    let (busy, _idle) = (open(&client).unwrap(), open(&client).unwrap());
    signal(&server, "TERM");
    server.logs("stopping; connections still open: 2");
    echo_and_close(&busy, b"still here");
    server.logs("anonymous peer");
    server.logs("cut off");
    assert!(server.process.wait().unwrap().success());
}

#[cfg(target_os = "linux")]
#[test]
fn a_thousand_connections_beside_five_hundred_stalled_handshakes() {
    if rlimit::increase_nofile_limit(8192).unwrap() < 4096 {
        return kemkit_testing::announce("SKIPPED: the limit on open files is too low");
    }
    let (folder, service) = (folder_with_keys(), Service::start());
    let server = serve(&folder, &service, "--key server --allow client.pub --timeout 600");
    let client = connect(&folder, &server.address, "--peer server.pub --key client --timeout 600");
    let stalled = Vec::from_iter((0..500).map(|_| TcpStream::connect(&server.address).unwrap()));
    stalled.iter().for_each(|mut socket| socket.write_all(&[22, 3, 3, 0x40, 0, 1]).unwrap());

    // Every connection fills its buffers in both directions while all the others are open.
    let (sockets, data) = (
        Vec::from_iter((0..1000).map(|_| open(&client).unwrap())),
        Stream::new("load").bytes(101_000),
    );
    for (i, mut socket) in sockets.iter().enumerate() {
        let (data, mut echo) = (&data[i..][..100_000], vec![0; 100_000]);
        socket.write_all(data).and_then(|()| socket.read_exact(&mut echo)).unwrap();
        assert!(echo == data, "connection {i}");
    }
    sockets.iter().for_each(|socket| echo_and_close(socket, b"the end"));

    for (name, end) in [("server", &server), ("client", &client)] {
        let status = std::fs::read_to_string(format!("/proc/{}/status", end.process.id())).unwrap();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        let megabytes =
            peak.trim().trim_end_matches(" kB").parse::<u64>().unwrap() * 1024 / 1_000_000;
        println!("the {name} peaked at {megabytes} MB");
        assert!(megabytes < 200);
    }
}

#[test]
fn wrong_flags_and_files_are_explained() {
    let folder = folder_with_keys();
    folder.succeed("cert ca --name Example -a ecdsa-p256 -o ca");
    folder.succeed("cert issue other.pub --ca ca --name 192.0.2.1 --role server -o other.crt");
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    for (arguments, status, cause) in [
        ("tunnel connect --listen 0 --to 1", 2, "--peer"),
        ("tunnel serve --listen 0 --to 1 --key server", 2, "say who may connect"),
        (
            "tunnel serve --listen 0 --to 1 --key server --anyone --allow client.pub",
            2,
            "cannot be used",
        ),
        ("tunnel serve --listen 0 --to 1 --key server --anyone --ca ca.crt", 2, "cannot be used"),
        ("tunnel connect --listen 0 --to 1 --peer server.pub --password-file server", 2, "--key"),
        ("tunnel connect --listen 0 --to 1 --ca ca.crt", 2, "needs --name"),
        (
            "tunnel connect --listen 0 --to 1 --ca ca --name a.example",
            1,
            "ca: the file holds no certificate",
        ),
        ("tunnel serve --listen 0 --to 1 --key server.pub --anyone", 1, "a private key is needed"),
        (
            "tunnel serve --listen 0 --to 1 --key server --cert other.crt --anyone",
            1,
            "for none of the keys",
        ),
        (
            &format!(
                "tunnel serve --listen {} --to 1 --key server --anyone",
                taken.local_addr().unwrap()
            ),
            1,
            "in use",
        ),
        ("tunnel connect --listen 0 --to 1 --ca ca.crt --name no/name", 2, "neither a DNS name"),
        ("cert ca --name Again -o ca", 1, "exists"),
        (&format!("cert ca --name {} -o out", "a".repeat(65)), 2, "64 characters"),
        (
            "cert issue other.pub --ca ca --name no/name --role server -o out",
            2,
            "neither a DNS name",
        ),
        (
            "cert issue other.pub --ca ca --name a.example --role server -o ca --force",
            2,
            "would destroy",
        ),
        (
            "cert issue other.pub --ca server --name a.example --role server -o out",
            1,
            "cannot read server.crt",
        ),
    ] {
        folder.fail(arguments, status, cause);
    }
}
