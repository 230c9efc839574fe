//! The log, the metrics and health checks.

use serde_json::{Value, json};
use socket2::SockRef;

use super::*;

#[test]
fn the_json_log_and_the_metrics_account_for_each_connection() {
    let (folder, service) = (folder_with_keys(), Service::start());
    let server = serve(&folder, &service, "--key server --allow client.pub --log json --metrics 0");
    let next = |fields: Value| {
        let line: Value = serde_json::from_str(&next_line(&server)).unwrap();
        humantime::parse_rfc3339(line["time"].as_str().unwrap()).unwrap();
        fields
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(name, value)| assert_eq!(line[name], *value, "{line}"));
        line
    };
    let of =
        |name: &str, label: &str| metric(&server, &format!("{name}{{{label}tunnel=\"serve\"}}"));

    // Load balancers end a check in either way. Neither is logged.
    for linger in [None, Some(Duration::ZERO)] {
        SockRef::from(&TcpStream::connect(&server.address).unwrap()).set_linger(linger).unwrap();
    }
    let client = connect(&folder, &server.address, "--peer server.pub --key client");
    let (socket, peer) = (open(&client).unwrap(), fingerprint(&folder, "client"));
    let opened = next(json!({ "event": "opened", "peer": peer, "handshake": "pre_distributed" }));
    assert_eq!(of("open_connections", ""), 1);
    echo_and_close(&socket, b"data");
    next(
        json!({ "event": "closed", "level": "info", "id": opened["id"], "sent": 12, "received": 4 }),
    );

    assert!(open(&connect(&folder, &server.address, "--peer server.pub --key other")).is_err());
    next(json!({ "event": "failed", "level": "error", "cause": "unlisted_key" }));
    for (name, label, expected) in [
        ("connections_total", "", 1),
        ("open_connections", "", 0),
        ("health_checks_total", "", 2),
        ("handshakes_total", "kind=\"pre_distributed\",", 1),
        ("handshakes_total", "kind=\"full\",", 0),
        ("failures_total", "cause=\"unlisted_key\",", 1),
        ("bytes_total", "direction=\"sent\",", 12),
        ("bytes_total", "direction=\"received\",", 4),
    ] {
        assert_eq!(of(name, label), expected, "{name} {label}");
    }
    assert_eq!(get(&server, "/other").0, 404);
}

#[cfg(unix)]
#[test]
fn a_line_has_the_time_and_text_from_outside_stays_within_it() {
    let folder = folder_with_keys();
    for format in ["text", "json"] {
        let mut command =
            folder.command(&format!("tunnel connect --listen 0 --peer server.pub --log {format}"));
        command.args(["--to", "unix:a\nforged\u{1b}[2J\u{202e}\""]);
        let (client, mut log) = Daemon::with_unread_log(command);
        assert!(open(&client).is_err());
        let line = log.next().unwrap().unwrap();
        assert!(line.contains("forged") && line.bytes().all(|byte| (b' '..=b'~').contains(&byte)));
        if format == "text" {
            humantime::parse_rfc3339(line.split(' ').next().unwrap()).unwrap();
        } else {
            assert_eq!(serde_json::from_str::<Value>(&line).unwrap()["cause"], "unreachable");
        }
    }
}

#[test]
fn a_timeout_names_its_stage() {
    let (folder, service) = (folder_with_keys(), Service::start());
    let mut server = serve(&folder, &service, "--key server --anyone --timeout 1");
    let mute = TcpListener::bind("127.0.0.1:0").unwrap();
    let to = mute.local_addr().unwrap().to_string();
    let mut client = connect(&folder, &to, "--peer server.pub --timeout 1");
    let _silent = [&server, &client].map(|end| TcpStream::connect(&end.address).unwrap());
    server.logs("timed out after 1 s, waiting for the peer's ClientHello");
    client.logs("timed out after 1 s, waiting for the peer's ServerHello");
}

#[cfg(target_os = "linux")]
#[test]
fn sockets_held_on_the_metrics_port_keep_out_neither_clients_nor_health_checks() {
    let (folder, service) = (folder_with_keys(), Service::start());
    let arguments = format!(
        "tunnel serve --listen 0 --to {} --key server --anyone --metrics 0",
        service.address
    );
    let server = Daemon::spawn(within(&folder, "-n 128", &arguments));
    let client = connect(&folder, &server.address, "--peer server.pub");
    let _held =
        Vec::from_iter((0..300).map(|_| TcpStream::connect(metrics_address(&server)).unwrap()));
    assert_eq!(get(&server, "/healthz").0, 200);
    echo_and_close(&open(&client).unwrap(), b"data");
    assert!(next_line(&server).contains(": opened; "));
}

#[cfg(target_os = "linux")]
#[test]
fn a_health_check_of_the_client_that_ends_in_a_reset_is_no_error_at_either_end() {
    let (folder, service) = (folder_with_keys(), Service::start());
    let mut server = serve(&folder, &service, "--key server --anyone");
    let client = connect(&folder, &server.address, "--peer server.pub");
    // A real check resets at once. This one may be slower than a handshake, so that has to wait.
    signal(&server, "STOP");
    let check = TcpStream::connect(&client.address).unwrap();
    SockRef::from(&check).set_linger(Some(Duration::ZERO)).unwrap();
    drop(check);
    signal(&server, "CONT");
    server.logs(": closed; ");
    signal(&client, "TERM");
    assert!(client.log.iter().all(|line| !line.contains("error")));
}
