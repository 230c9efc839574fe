//! Connecting onward.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use tokio::net::lookup_host;
use tokio::task::JoinSet;
use tokio::time::sleep;

use super::endpoint::Endpoint;
use super::socket::Socket;

/// The Connection Attempt Delay of RFC 8305, section 5.
const ATTEMPT_DELAY: Duration = Duration::from_millis(250);

pub async fn connect(to: &Endpoint) -> io::Result<Socket> {
    match to {
        Endpoint::Tcp(name) => race(interleaved(lookup_host(name).await?.collect())).await,
        #[cfg(unix)]
        Endpoint::Unix(path) => loop {
            match tokio::net::UnixStream::connect(path).await {
                // The service's queue is full. TCP would try again by itself.
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                    sleep(Duration::from_millis(10)).await
                }
                stream => break Socket::new(super::stream::Stream::Unix(stream?)),
            }
        },
        _ => Err(io::ErrorKind::Unsupported.into()),
    }
}

/// Alternates the two families, and otherwise keeps the resolver's order (RFC 8305, section 4).
fn interleaved(addresses: Vec<SocketAddr>) -> Vec<SocketAddr> {
    let first_family = addresses.first().map(SocketAddr::is_ipv6);
    let (preferred, others): (Vec<_>, Vec<_>) =
        addresses.into_iter().partition(|address| Some(address.is_ipv6()) == first_family);
    let (mut others, mut all) = (others.into_iter(), Vec::new());
    for address in preferred {
        all.push(address);
        all.extend(others.next());
    }
    all.extend(others);
    all
}

/// Starts on the next address whenever an attempt fails or is slow, and returns the first to connect.
async fn race(addresses: Vec<SocketAddr>) -> io::Result<Socket> {
    if let [only] = addresses[..] {
        return Socket::connect(only).await;
    }
    let (mut untried, mut attempts) = (addresses.into_iter(), JoinSet::new());
    let mut failure = io::Error::other("the name has no address");
    loop {
        if let Some(address) = untried.next() {
            attempts.spawn(Socket::connect(address));
        }
        tokio::select! {
            attempt = attempts.join_next() => match attempt.transpose()? {
                Some(Ok(socket)) => return Ok(socket),
                Some(Err(error)) => failure = error,
                None => return Err(failure),
            },
            () = sleep(ATTEMPT_DELAY), if untried.len() > 0 => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_families_alternate_from_the_resolvers_first() {
        let order = |text: &str| {
            let addresses = text.split(' ').map(|host| format!("{host}:1").parse().unwrap());
            let hosts = interleaved(addresses.collect()).into_iter().map(|it| it.ip().to_string());
            Vec::from_iter(hosts).join(" ")
        };
        assert_eq!(order("[::1] [::2] [::3] 0.0.0.1 0.0.0.2"), "::1 0.0.0.1 ::2 0.0.0.2 ::3");
        assert_eq!(order("0.0.0.1 [::1] [::2] [::3]"), "0.0.0.1 ::1 ::2 ::3");
    }

    /// A port on loopback that refuses connections until it is told to listen.
    #[cfg(target_os = "linux")]
    fn port() -> (socket2::Socket, SocketAddr) {
        let socket =
            socket2::Socket::new(socket2::Domain::IPV4, socket2::Type::STREAM, None).unwrap();
        socket.bind(&SocketAddr::from(([127, 0, 0, 1], 0)).into()).unwrap();
        let address = socket.local_addr().unwrap().as_socket().unwrap();
        (socket, address)
    }

    #[cfg(target_os = "linux")]
    #[tokio::test]
    async fn a_silent_address_and_a_refusing_one_do_not_hide_one_that_answers() {
        let [silent, refusing, answering] = [port(), port(), port()];
        // A listener whose queue is full ignores further connections.
        silent.0.listen(0).unwrap();
        let _queued = std::net::TcpStream::connect(silent.1).unwrap();
        answering.0.listen(1).unwrap();

        let racing = race(vec![silent.1, refusing.1, answering.1]);
        tokio::time::timeout(Duration::from_secs(60), racing).await.unwrap().unwrap();
        answering.0.set_nonblocking(true).unwrap();
        answering.0.accept().unwrap();

        let failure = race(vec![refusing.1; 2]).await.err().unwrap();
        assert_eq!(failure.kind(), io::ErrorKind::ConnectionRefused);
    }
}
