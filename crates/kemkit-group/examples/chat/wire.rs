//! What members and the relay say to each other. A connection carries one request and one reply.
//!
//! | Request | Reply |
//! |---|---|
//! | `create` PUBLIC_STATE | `ok` |
//! | `publish` PACKAGE | `ok` |
//! | `claim` FINGERPRINT | `ok` PACKAGE |
//! | `commit` COMMIT WELCOME, where the welcome may be empty | `ok`, or `behind` |
//! | `say` FINGERPRINT MESSAGE | `ok`, or `behind` |
//! | `leave` LEAVE_REQUEST | `ok` |
//! | `fetch` FINGERPRINT NUMBER | `ok` MAIL, `leaver` LEAVE_REQUEST, or `empty` |
//!
//! Any request can also get `refused` REASON. Each is a frame, whose fields are a word and its
//! arguments. A frame, and each field in it, follows its length in four bytes.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// This leaves room for a welcome to a group of 1,500.
pub const MAX_FRAME_LEN: usize = 8 << 20;
const MAX_FIELDS: usize = 3;
const TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Debug, PartialEq)]
pub enum Reply {
    /// It is done. The bytes are a package, a piece of mail, or none.
    Ok(Vec<u8>),
    /// Other commits came first. The member catches up, and tries again.
    Behind,
    /// There is no more mail, but another member has made this request to leave.
    Leaver(Vec<u8>),
    /// There is no more mail.
    Empty,
}

/// Sends a request to the relay. Its refusal is an error.
pub fn ask(relay: &str, request: &[&[u8]]) -> Result<Reply> {
    let mut stream = TcpStream::connect(relay)
        .map_err(|error| format!("cannot reach the relay at {relay}: {error}"))?;
    write_frame(&mut stream, request)?;
    match fields(&read_frame(&mut stream)?)?[..] {
        [b"ok", bytes] => Ok(Reply::Ok(bytes.into())),
        [b"behind"] => Ok(Reply::Behind),
        [b"leaver", request] => Ok(Reply::Leaver(request.into())),
        [b"empty"] => Ok(Reply::Empty),
        [b"refused", reason] => {
            Err(format!("the relay refused: {}", String::from_utf8_lossy(reason)).into())
        }
        _ => Err("the relay's reply is malformed".into()),
    }
}

/// Reads a request, and sends what `handle` makes of it.
pub fn answer(mut stream: TcpStream, handle: impl FnOnce(&[&[u8]]) -> Result<Reply>) -> Result<()> {
    let reply = read_frame(&mut stream).and_then(|frame| handle(&fields(&frame)?));
    match reply {
        Ok(Reply::Ok(bytes)) => write_frame(&mut stream, &[b"ok", &bytes]),
        Ok(Reply::Behind) => write_frame(&mut stream, &[b"behind"]),
        Ok(Reply::Leaver(request)) => write_frame(&mut stream, &[b"leaver", &request]),
        Ok(Reply::Empty) => write_frame(&mut stream, &[b"empty"]),
        Err(error) => write_frame(&mut stream, &[b"refused", error.to_string().as_bytes()]),
    }
}

fn within_limit(len: usize) -> Result<usize> {
    if len > MAX_FRAME_LEN {
        return Err(format!("a frame can have at most {MAX_FRAME_LEN} bytes").into());
    }
    Ok(len)
}

fn write_frame(stream: &mut TcpStream, fields: &[&[u8]]) -> Result<()> {
    let len = within_limit(fields.iter().map(|field| 4 + field.len()).sum())?;
    let mut frame = Vec::from((len as u32).to_be_bytes());
    for &field in fields {
        frame.extend((field.len() as u32).to_be_bytes());
        frame.extend(field);
    }
    stream.set_write_timeout(Some(TIMEOUT))?;
    Ok(stream.write_all(&frame)?)
}

fn read_frame(stream: &mut TcpStream) -> Result<Vec<u8>> {
    stream.set_read_timeout(Some(TIMEOUT))?;
    let (mut len, mut frame) = ([0; 4], Vec::new());
    stream.read_exact(&mut len)?;
    let len = within_limit(u32::from_be_bytes(len) as usize)?;
    // The buffer grows with what arrives, and not with what the peer announces.
    if stream.take(len as u64).read_to_end(&mut frame)? < len {
        return Err(io::Error::from(io::ErrorKind::UnexpectedEof).into());
    }
    Ok(frame)
}

fn fields(mut frame: &[u8]) -> Result<Vec<&[u8]>> {
    const MALFORMED: &str = "the frame is malformed";
    let mut fields = Vec::new();
    while let Some((len, mut rest)) = frame.split_first_chunk()
        && fields.len() < MAX_FIELDS
    {
        fields.push(rest.split_off(..u32::from_be_bytes(*len) as usize).ok_or(MALFORMED)?);
        frame = rest;
    }
    if frame.is_empty() { Ok(fields) } else { Err(MALFORMED.into()) }
}
