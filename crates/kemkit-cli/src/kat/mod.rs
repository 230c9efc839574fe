//! `kemkit kat`: the known-answer driver.

mod reply;

use std::io::{self, BufRead, Read};

use anyhow::{Context, Result, anyhow};

use crate::{files, output};

const MAX_LINE_LEN: usize = 16 << 20;

pub fn run() -> Result<()> {
    let (mut input, mut line) = (files::text(io::stdin()), Vec::new());
    loop {
        line.clear();
        let mut bounded = (&mut input).take(MAX_LINE_LEN as u64 + 1);
        if bounded.read_until(b'\n', &mut line).context("cannot read stdin")? == 0 {
            return Ok(());
        }
        let request = if line.len() > MAX_LINE_LEN && !line.ends_with(b"\n") {
            input.skip_until(b'\n').context("cannot read stdin")?;
            Err(anyhow!("the request is over {} MiB", MAX_LINE_LEN >> 20))
        } else if line.trim_ascii().is_empty() {
            continue;
        } else {
            Ok(&line[..])
        };
        output::line(reply::reply(request))?;
    }
}
