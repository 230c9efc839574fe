//! Telling a peer that came to the wrong port.

/// The name of the common protocol whose streams begin with `start`.
pub fn foreign_protocol(start: &[u8]) -> Option<&'static str> {
    match start {
        [0x15 | 0x16, 0x03, ..] => Some("TLS"),
        _ => match start.first_chunk()? {
            b"SSH-" => Some("SSH"),
            b"GET " | b"HEAD" | b"POST" | b"PUT " | b"DELE" | b"CONN" | b"OPTI" | b"PATC"
            | b"PRI " | b"HTTP" => Some("HTTP"),
            _ => None,
        },
    }
}
