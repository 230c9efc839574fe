//! Sockets that are opened by someone without a key.

#![cfg(target_os = "linux")]

use std::net::SocketAddr;

use socket2::{Domain, Socket, Type};

use super::*;

/// A silent socket from another address on loopback.
fn from_elsewhere(to: &Daemon) -> TcpStream {
    let socket = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
    socket.bind(&SocketAddr::from(([127, 0, 0, 2], 0)).into()).unwrap();
    socket.connect(&to.address.parse::<SocketAddr>().unwrap().into()).unwrap();
    socket.into()
}

#[test]
fn silent_sockets_evict_each_other_and_keep_no_client_out() {
    rlimit::increase_nofile_limit(8192).unwrap();
    let (folder, service) = (folder_with_keys(), Service::start());
    // The first server has room for 1,024 handshakes, and the second has descriptors for only 64.
    for (open_files, flags, room) in [(2048, "--max-connections 8", 1024), (256, "", 64)] {
        let arguments = format!(
            "tunnel serve --listen 0 --to {} --key server --allow client.pub --timeout 600 {flags}",
            service.address
        );
        let server = Daemon::spawn(within(&folder, &format!("-n {open_files}"), &arguments));
        let client = connect(&folder, &server.address, "--peer server.pub --key client");
        let established = open(&client).unwrap();

        let flood = Vec::from_iter((0..room + 300).map(|_| from_elsewhere(&server)));
        let mut evicted = Vec::from_iter((0..300).map(|_| server.awaits("error")));
        let mut expected = Vec::from_iter(flood[..300].iter().map(|socket| {
            let from = socket.local_addr().unwrap();
            format!("{from}: error: evicted at the limit of {room} unfinished handshakes")
        }));
        evicted.sort();
        expected.sort();
        assert_eq!(evicted, expected);

        let sockets = Vec::from_iter((0..7).map(|_| open(&client).unwrap()));
        sockets.iter().chain([&established]).for_each(|socket| echo_and_close(socket, b"data"));
    }
}

#[test]
fn a_log_that_nobody_reads_stops_neither_traffic_nor_signals() {
    let (folder, service) = (folder_with_keys(), Service::start());
    let arguments =
        format!("tunnel serve --listen 0 --to {} --key server --allow client.pub", service.address);
    let (mut server, _unread) = Daemon::with_unread_log(folder.command(&arguments));
    let client = connect(&folder, &server.address, "--peer server.pub --key client");
    let established = open(&client).unwrap();
    server.fill_log(11_000);
    echo_and_close(&established, b"still flowing");
    echo_and_close(&open(&client).unwrap(), b"still accepted");
    signal(&server, "TERM");
    assert!(server.process.wait().unwrap().success());
}
