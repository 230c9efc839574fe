//! What one side of a connection sees when the other fails.

use socket2::SockRef;

use super::*;

/// Both ends of a tunnel, and the listener of a service that the test plays.
struct Tunnel {
    server: Daemon,
    client: Daemon,
    service: TcpListener,
}

impl Tunnel {
    fn start(flags: &str) -> Self {
        let (folder, service) = (folder_with_keys(), TcpListener::bind("127.0.0.1:0").unwrap());
        let to = service.local_addr().unwrap();
        let server = Daemon::start(
            &folder,
            &format!("tunnel serve --listen 0 --to {to} --key server --anyone {flags}"),
        );
        let client = connect(&folder, &server.address, &format!("--peer server.pub {flags}"));
        Self { server, client, service }
    }

    /// The caller's socket and the service's.
    fn open(&self) -> [TcpStream; 2] {
        let sockets =
            [TcpStream::connect(&self.client.address).unwrap(), self.service.accept().unwrap().0];
        for socket in &sockets {
            socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
            socket.set_write_timeout(Some(Duration::from_secs(60))).unwrap();
        }
        sockets
    }
}

fn reset(socket: TcpStream) {
    SockRef::from(&socket).set_linger(Some(Duration::ZERO)).unwrap();
}

/// Writes until the connection fails, and returns how.
fn upload(mut socket: &TcpStream) -> ErrorKind {
    std::io::copy(&mut std::io::repeat(7), &mut socket).unwrap_err().kind()
}

#[cfg(target_os = "linux")]
#[test]
fn a_reply_to_an_unfinished_upload_arrives_before_the_failure() {
    const REPLY: &[u8] = b"HTTP/1.1 413 Content Too Large\r\n\r\n";
    let mut tunnel = Tunnel::start("--timeout 600");
    for round in 0..40 {
        let (mut sockets, half_closes) = (tunnel.open(), round & 1 == 1);
        // In half of the rounds it is the caller that stops the service.
        sockets.rotate_left(round >> 1 & 1);
        let [mut uploader, mut refuser] = sockets;
        let refusal = std::thread::spawn(move || {
            refuser.read_exact(&mut [0; 100_000]).and_then(|()| refuser.write_all(REPLY)).unwrap();
            if half_closes {
                refuser.shutdown(Shutdown::Write).unwrap();
            }
        });
        // As over plain TCP, a broken pipe shows that the reply was ended in good order.
        let expected = if half_closes { ErrorKind::BrokenPipe } else { ErrorKind::ConnectionReset };
        let (failure, mut reply) = (upload(&uploader), Vec::new());
        uploader.read_to_end(&mut reply).unwrap();
        assert_eq!((&reply[..], failure), (REPLY, expected), "round {round}");
        refusal.join().unwrap();
        tunnel.server.logs("error");
        tunnel.client.logs("error");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn data_that_waits_for_a_slow_reader_is_delivered_before_the_reset() {
    use rustix::event::{PollFd, PollFlags, poll};

    let mut tunnel = Tunnel::start("--timeout 600");
    let [mut caller, mut service] = tunnel.open();
    // This is more than the caller's socket holds, so the rest waits inside the tunnel.
    let data = Stream::new("reply").bytes(400_000);
    service.write_all(&data).unwrap();
    // With this limit, the socket is writable once the data has left it.
    SockRef::from(&service).set_tcp_notsent_lowat(1).unwrap();
    poll(&mut [PollFd::new(&service, PollFlags::OUT)], None).unwrap();
    reset(service);
    tunnel.server.logs("reset");

    let mut received = Vec::new();
    assert_eq!(caller.read_to_end(&mut received).unwrap_err().kind(), ErrorKind::ConnectionReset);
    assert!(received == data, "only {} bytes arrived", received.len());
}

#[cfg(target_os = "linux")]
#[test]
fn a_service_may_reply_and_reset_as_soon_as_it_accepts() {
    let tunnel = Tunnel::start("--timeout 600");
    let service = tunnel.service.try_clone().unwrap();
    std::thread::spawn(move || {
        for mut socket in service.incoming().map(Result::unwrap) {
            socket.write_all(b"busy").unwrap();
            reset(socket);
        }
    });
    for round in 0..100 {
        let (mut caller, mut reply) =
            (TcpStream::connect(&tunnel.client.address).unwrap(), Vec::new());
        let failure = caller.read_to_end(&mut reply).unwrap_err().kind();
        assert_eq!(
            (&reply[..], failure),
            (&b"busy"[..], ErrorKind::ConnectionReset),
            "round {round}"
        );
    }
}

#[test]
fn a_service_that_is_down_resets_the_caller() {
    // The port is bound, so that nobody else can take it, but nothing listens on it.
    let port = socket2::Socket::new(socket2::Domain::IPV4, socket2::Type::STREAM, None).unwrap();
    port.bind(&std::net::SocketAddr::from(([127, 0, 0, 1], 0)).into()).unwrap();
    let (folder, to) = (folder_with_keys(), port.local_addr().unwrap().as_socket().unwrap());
    let mut server =
        Daemon::start(&folder, &format!("tunnel serve --listen 0 --to {to} --key server --anyone"));
    let client = connect(&folder, &server.address, "--peer server.pub");
    assert_eq!(open(&client).unwrap_err().kind(), ErrorKind::ConnectionReset);
    server.logs("cannot connect to");
}

#[cfg(unix)]
#[test]
fn a_reader_that_never_reads_does_not_hold_a_failed_connection() {
    let mut tunnel = Tunnel::start("--timeout 3");
    let [_caller, service] = tunnel.open();
    service.set_write_timeout(Some(Duration::from_millis(500))).unwrap();
    assert_eq!(upload(&service), ErrorKind::WouldBlock);
    reset(service);
    tunnel.server.logs("reset");
    tunnel.client.logs("reset");
}

#[cfg(unix)]
#[test]
fn a_half_closed_connection_ends_when_its_peer_dies() {
    let mut tunnel = Tunnel::start("--max-connections 1");
    let half_close = |mut sockets: [TcpStream; 2], first| {
        sockets.rotate_left(first);
        sockets[0].shutdown(Shutdown::Write).unwrap();
        assert_eq!(sockets[1].read(&mut [0]).unwrap(), 0);
        sockets
    };
    // Each round needs the one place that the round before it held.
    for first in [0, 1] {
        let [closed, _silent] = half_close(tunnel.open(), first);
        reset(closed);
        tunnel.server.logs("error");
        tunnel.client.logs("error");
    }
    let _open = half_close(tunnel.open(), 0);
    drop(tunnel.client);
    tunnel.server.logs("error");
}
