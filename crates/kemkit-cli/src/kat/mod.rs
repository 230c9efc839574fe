//! `kemkit kat`: the known-answer driver.

mod reply;

use std::io;

use anyhow::{Context, Result, anyhow, ensure};

use crate::files::{self, Line, Lines};
use crate::output;

const MAX_LINE_LEN: usize = 16 << 20;
/// A line this many times too long is taken to have no end.
const MAX_PIECES: usize = 8;

pub fn run() -> Result<()> {
    files::ensure_distinct("-".as_ref(), "-".as_ref())?;
    // `pieces` counts the parts of an overlong line that have been skipped.
    let (mut lines, mut pieces) = (Lines::new(io::stdin(), MAX_LINE_LEN), 0);
    loop {
        let request = match lines.next().context("cannot read stdin")? {
            Line::End => return Ok(()),
            Line::TooLong => {
                pieces += 1;
                let limit = (MAX_PIECES * MAX_LINE_LEN) >> 20;
                ensure!(pieces < MAX_PIECES, "a line on stdin goes on for over {limit} MiB");
                (pieces == 1)
                    .then(|| Err(anyhow!("the request is over {} MiB", MAX_LINE_LEN >> 20)))
            }
            Line::Whole(line) => {
                let is_rest = std::mem::take(&mut pieces) > 0;
                (!is_rest && !line.trim_ascii().is_empty()).then_some(Ok(line))
            }
        };
        if let Some(request) = request {
            output::line(reply::reply(request))?;
        }
    }
}
