//! The named groups.

use crate::exchange::Exchange;

/// A key exchange, with the name and the code point that it has in TLS.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)] // On the fields, whose names say it all.
pub struct Group {
    pub name: &'static str,
    pub code_point: u16,
    pub exchange: Exchange,
}

const ETM: &str = "ML-KEM-EtM-768-Poly1305";

/// ML-KEM-768 with X25519 (RFC 10024).
pub const X25519MLKEM768: Group = Group {
    name: "X25519MLKEM768",
    code_point: 0x11ec,
    exchange: Exchange::with_x25519("ML-KEM-768"),
};

/// ML-KEM-512 alone.
pub const MLKEM512: Group =
    Group { name: "MLKEM512", code_point: 0x0200, exchange: Exchange::alone("ML-KEM-512") };

/// ML-KEM-768 alone.
pub const MLKEM768: Group =
    Group { name: "MLKEM768", code_point: 0x0201, exchange: Exchange::alone("ML-KEM-768") };

/// ML-KEM-1024 alone.
pub const MLKEM1024: Group =
    Group { name: "MLKEM1024", code_point: 0x0202, exchange: Exchange::alone("ML-KEM-1024") };

/// ML-KEM-EtM-768-Poly1305 alone, on a private-use code point.
pub const MLKEM_ETM768: Group =
    Group { name: "MLKEM_ETM768", code_point: 0xfee0, exchange: Exchange::alone(ETM) };

/// ML-KEM-EtM-768-Poly1305 with X25519, on a private-use code point.
pub const X25519MLKEM_ETM768: Group =
    Group { name: "X25519MLKEM_ETM768", code_point: 0xfee1, exchange: Exchange::with_x25519(ETM) };
