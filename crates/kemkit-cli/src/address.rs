//! Network addresses on the command line.

/// Parses `HOST:PORT`. A bare port means loopback.
pub fn parse(text: &str) -> Result<String, &'static str> {
    let (host, port) = text.rsplit_once(':').unwrap_or(("127.0.0.1", text));
    match port.parse::<u16>() {
        Ok(port) if !host.is_empty() => Ok(format!("{host}:{port}")),
        _ => Err("expected HOST:PORT, or a port from 0 to 65535"),
    }
}
