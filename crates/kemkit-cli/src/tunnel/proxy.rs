//! The header of HAProxy's PROXY protocol, version 2, which tells a service who is calling.

use std::net::{IpAddr, SocketAddr};

use kemkit_tls::Peer;

use crate::output;

const SIGNATURE: &[u8; 12] = b"\r\n\r\n\0\r\nQUIT\n";
const VERSION_2_PROXY: u8 = 0x21;
const UNSPECIFIED: u8 = 0x00;
const TCP_OVER_IPV4: u8 = 0x11;
const TCP_OVER_IPV6: u8 = 0x21;
/// The protocol leaves the types from 0xE0 to 0xEF to applications.
const FINGERPRINT: u8 = 0xe0;
const NAMES: u8 = 0xe1;
/// A service may read the header into a small buffer.
const MAX_NAMES_LEN: usize = 1024;

/// Whether a name from a certificate has only what a DNS name or an IP address may have. Any other
/// could pass for two names, or break out of the place where it is written.
pub fn is_plain(name: &str) -> bool {
    !name.is_empty()
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_*:".contains(&byte))
}

/// `addresses` are the connection's source and destination, unless it came over a Unix socket.
pub fn header(addresses: Option<(SocketAddr, SocketAddr)>, peer: Option<&Peer>) -> Vec<u8> {
    let (family, mut body) = addresses.map_or((UNSPECIFIED, Vec::new()), address_block);
    if let Some(peer) = peer {
        let fingerprint = output::fingerprint(peer.fingerprint());
        for (kind, value) in [(FINGERPRINT, fingerprint), (NAMES, joined(&peer.names))] {
            if !value.is_empty() {
                body.push(kind);
                body.extend(with_length(value.as_bytes()));
            }
        }
    }
    [&SIGNATURE[..], &[VERSION_2_PROXY, family], &with_length(&body)].concat()
}

fn with_length(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u16).to_be_bytes(), bytes].concat()
}

fn address_block((source, destination): (SocketAddr, SocketAddr)) -> (u8, Vec<u8>) {
    let as_ipv6 = |address| match address {
        IpAddr::V4(address) => address.to_ipv6_mapped().octets(),
        IpAddr::V6(address) => address.octets(),
    };
    let (family, hosts) = match (source.ip().to_canonical(), destination.ip().to_canonical()) {
        (IpAddr::V4(from), IpAddr::V4(to)) => {
            (TCP_OVER_IPV4, [from.octets(), to.octets()].concat())
        }
        (from, to) => (TCP_OVER_IPV6, [as_ipv6(from), as_ipv6(to)].concat()),
    };
    let ports = [source.port(), destination.port()].map(u16::to_be_bytes);
    (family, [hosts, ports.concat()].concat())
}

/// As many whole names as fit, with commas between them.
fn joined(names: &[String]) -> String {
    let mut text = String::new();
    for name in names.iter().filter(|name| is_plain(name)) {
        let separator = if text.is_empty() { "" } else { "," };
        if text.len() + separator.len() + name.len() <= MAX_NAMES_LEN {
            text.extend([separator, name]);
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_family_has_its_own_layout() {
        let of = |source: &str, destination: &str| {
            let addresses = source.parse().ok().zip(destination.parse().ok());
            hex::encode(&header(addresses, None)[12..])
        };
        assert_eq!(of("192.0.2.1:258", "192.0.2.2:80"), "2111000cc0000201c000020201020050");
        assert_eq!(
            of("[::ffff:192.0.2.1]:258", "[::ffff:192.0.2.2]:80"),
            of("192.0.2.1:258", "192.0.2.2:80")
        );
        assert_eq!(of("[::1]:258", "[::2]:80"), format!("21210024{:032x}{:032x}01020050", 1, 2));
        assert_eq!(of("", ""), "21000000");
    }

    #[test]
    fn a_name_is_sent_whole_or_not_at_all() {
        let names = ["a.example", "b,admin.example", "c\r\nX-User: root", "", "::1"];
        assert_eq!(joined(&names.map(String::from)), "a.example,::1");
        assert_eq!(joined(&vec!["x".repeat(250); 300]).len(), 4 * 250 + 3);
    }
}
