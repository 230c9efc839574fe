//! Draining, a take-over by a second process, and systemd.

#![cfg(target_os = "linux")]

use std::os::fd::OwnedFd;
use std::os::unix::net::{UnixDatagram, UnixListener, UnixStream};
use std::process::{Command, Stdio};

use super::*;

#[test]
fn draining_is_apart_from_the_timeout_and_does_not_wait_for_silent_sockets() {
    let (folder, service) = (folder_with_keys(), Service::start());
    let mut server = serve(&folder, &service, "--key server --anyone --timeout 600 --drain 0");
    let client = connect(&folder, &server.address, "--peer server.pub");
    let idle = open(&client).unwrap();
    signal(&server, "TERM");
    assert_reset(&idle);
    assert!(server.process.wait().unwrap().success());

    let flags = "--key server --anyone --timeout 600 --drain 600 --metrics 0";
    let mut server = serve(&folder, &service, flags);
    let client = connect(&folder, &server.address, "--peer server.pub");
    let (_silent, busy) = (TcpStream::connect(&server.address).unwrap(), open(&client).unwrap());
    assert_eq!(get(&server, "/healthz"), (200, "ok\n".into()));
    signal(&server, "TERM");
    server.awaits("it was silent");
    assert_eq!(get(&server, "/healthz").0, 503);
    echo_and_close(&busy, b"still here");
    assert!(server.process.wait().unwrap().success());
}

#[test]
fn a_stop_delay_fails_the_health_check_and_goes_on_accepting() {
    let (folder, service) = (folder_with_keys(), Service::start());
    let mut server = serve(&folder, &service, "--key server --anyone --stop-delay 600 --metrics 0");
    let client = connect(&folder, &server.address, "--peer server.pub");
    signal(&server, "TERM");
    server.awaits("the health check fails");
    assert_eq!(get(&server, "/healthz").0, 503);
    echo_and_close(&open(&client).unwrap(), b"still accepted");
    signal(&server, "TERM");
    assert!(server.process.wait().unwrap().success());
}

#[test]
fn at_a_stop_every_caller_is_served_or_refused_and_none_is_reset() {
    let (folder, service) = (folder_with_keys(), Service::start());
    let server = serve(&folder, &service, "--key server --anyone --timeout 600");
    let mut client = connect(&folder, &server.address, "--peer server.pub --timeout 600");
    // These wait in the queue of a process that has a SIGTERM pending.
    signal(&client, "STOP");
    let queued = Vec::from_iter((0..100).map(|_| TcpStream::connect(&client.address).unwrap()));
    signal(&client, "TERM");
    let mut late = Vec::new();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let refusal = loop {
                match TcpStream::connect(&client.address) {
                    Ok(socket) => late.push(socket),
                    Err(error) => break error,
                }
                std::thread::sleep(Duration::from_millis(2));
            };
            assert_eq!(refusal.kind(), ErrorKind::ConnectionRefused);
        });
        signal(&client, "CONT");
    });
    for mut socket in queued.iter().chain(&late) {
        socket.read_exact(&mut [0; 5]).unwrap();
        echo_and_close(socket, b"served");
    }
    assert!(client.process.wait().unwrap().success());
}

#[test]
fn a_second_process_takes_over_and_no_connection_fails() {
    let (folder, service) = (folder_with_keys(), Service::start());
    let command = |listen: &str, metrics: &str| {
        format!(
            "tunnel serve --listen {listen} --to {} --key server --anyone --drain 600 \
             --metrics {metrics} --handover next",
            service.address
        )
    };
    let mut first = Daemon::start(&folder, &command("0", "0"));
    let client = connect(&folder, &first.address, "--peer server.pub");
    let (again, blocked) =
        (command(&first.address, &metrics_address(&first)), open(&client).unwrap());
    let mut last = None;
    under_load(&client.address, |more_load| {
        for _ in 0..5 {
            let next = Daemon::start(&folder, &again);
            if let Some(mut old) = last.replace(next) {
                assert!(old.process.wait().unwrap().success());
            }
            more_load();
        }
    });
    let mut last = last.unwrap();
    first.awaits("handed over to process");
    echo_and_close(&blocked, b"still with the first");
    assert!(first.process.wait().unwrap().success());
    assert_eq!(get(&last, "/healthz").0, 200);

    signal(&last, "TERM");
    assert!(last.process.wait().unwrap().success());
    assert!(!folder.0.path().join("next").exists());
}

#[test]
fn a_process_that_is_stopping_still_takes_new_rules() {
    let (folder, service) = (folder_with_keys(), Service::start());
    for (flag, stage) in [("--stop-delay", "the health check fails"), ("--drain", "stopping")] {
        folder.write("allowed", folder.read("client.pub"));
        let server = serve(
            &folder,
            &service,
            &format!("--key server --allow allowed {flag} 600 --timeout 600"),
        );
        let client = connect(&folder, &server.address, "--peer server.pub --key client");
        let socket = open(&client).unwrap();
        signal(&server, "TERM");
        server.awaits(stage);
        folder.write("allowed", folder.read("other.pub"));
        signal(&server, "HUP");
        assert_reset(&socket);
    }
}

#[test]
fn a_successor_that_is_stopped_while_it_waits_takes_nothing_over() {
    let folder = folder_with_keys();
    let unresponsive = UnixListener::bind(folder.0.path().join("next")).unwrap();
    let arguments = "tunnel serve --listen 0 --to 1 --key server --anyone --handover next";
    let successor = folder.command(arguments).stderr(Stdio::piped()).spawn().unwrap();
    let _channel = unresponsive.accept().unwrap();
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill {}", successor.id())])
            .status()
            .unwrap()
            .success()
    );
    let said = String::from_utf8(successor.wait_with_output().unwrap().stderr).unwrap();
    assert!(said.contains("stopped while waiting"), "{said}");
}

#[test]
fn a_port_is_not_shared_or_given_up_by_accident() {
    let (folder, service) = (folder_with_keys(), Service::start());
    let server = serve(&folder, &service, "--key server --anyone --handover next");
    let client = connect(&folder, &server.address, "--peer server.pub");
    let (own, taken) = (&server.address, &service.address);
    for (flags, cause) in [
        (format!("--listen {own}"), "in use"),
        (format!("--listen {own} --handover elsewhere"), "in use"),
        (format!("--listen {own} --handover next --key missing"), "missing"),
        (format!("--listen {own} --handover next --metrics {taken}"), "in use"),
        ("--listen 127.0.0.2:0 --handover next".to_owned(), "none of these addresses"),
    ] {
        folder.fail(&format!("tunnel serve --to 1 --key server --anyone {flags}"), 1, cause);
    }
    drop(UnixStream::connect(folder.0.path().join("next")).unwrap());
    (0..3).for_each(|_| _ = server.awaits("a take-over failed"));
    echo_and_close(&open(&client).unwrap(), b"still the first");
}

#[test]
fn systemds_socket_outlives_the_process_and_systemd_hears_of_each_state() {
    let (folder, service) = (folder_with_keys(), Service::start());
    let server = serve(&folder, &service, "--key server --anyone");
    let (socket, path) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), folder.0.path().join("notify"));
    let systemd = UnixDatagram::bind(&path).unwrap();
    systemd.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    let hears = |start: &str| {
        let mut message = [0; 1000];
        let len = systemd.recv(&mut message).unwrap();
        let message = String::from_utf8_lossy(&message[..len]);
        assert!(message.starts_with(start), "{message}");
    };
    let activated = |name: &str| {
        let script = format!(
            "LISTEN_PID=$$ LISTEN_FDS=1 LISTEN_FDNAMES=front exec \"$0\" tunnel connect \
             --listen systemd:{name} --to {} --peer server.pub 3<&0 </dev/null",
            server.address
        );
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_kemkit")]).current_dir(&folder.0);
        shell.env("NOTIFY_SOCKET", &path).stdin(OwnedFd::from(socket.try_clone().unwrap()));
        shell
    };
    for _ in 0..2 {
        let mut early = TcpStream::connect(socket.local_addr().unwrap()).unwrap();
        let mut client = Daemon::spawn(activated("front"));
        hears("READY=1\n");
        reload(&client);
        ["RELOADING=1\nMONOTONIC_USEC=", "READY=1\n"].into_iter().for_each(hears);
        early.read_exact(&mut [0; 5]).unwrap();
        echo_and_close(&early, b"it waited in the queue");
        signal(&client, "TERM");
        hears("STOPPING=1\n");
        assert!(client.process.wait().unwrap().success());
    }
    let said = activated("back").output().unwrap().stderr;
    assert!(String::from_utf8(said).unwrap().contains("systemd has passed only front"));
}
