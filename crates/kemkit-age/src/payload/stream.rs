//! Cutting a stream into chunks, and writing them in order once they are sealed or opened.

use std::io::Write;
use std::thread;

use super::chunk::{CHUNK_LEN, Chunk, TAG_LEN};
use super::key::PayloadKey;
use super::pool::Pool;
use crate::Error;
use crate::input::Input;

/// A thread is worth starting only once this many chunks have come without a wait.
const CHUNKS_BEFORE_THREADS: usize = 16;

/// Encrypts all of `input`.
pub(crate) fn seal(key: &PayloadKey, input: Input, output: &mut dyn Write) -> Result<(), Error> {
    let work = |mut chunk| {
        key.seal(&mut chunk);
        Ok(chunk)
    };
    thread::scope(|scope| {
        let mut pipeline = Pipeline::new(input, Pool::new(scope, &work), output);
        let mut chunk = pipeline.next_chunk();
        // Only one more byte shows that a full chunk is not the last. It starts the next chunk.
        while pipeline.fill(&mut chunk, CHUNK_LEN + 1)? {
            let mut next = pipeline.next_chunk();
            (next.buffer[0], next.len) = (chunk.buffer[CHUNK_LEN], 1);
            chunk.len = CHUNK_LEN;
            pipeline.push(std::mem::replace(&mut chunk, next))?;
        }
        chunk.is_last = true;
        pipeline.finish(Some(chunk))
    })
}

/// Decrypts all of `input`. If it fails, the output has exactly the chunks before the fault.
pub(crate) fn open(key: &PayloadKey, input: Input, output: &mut dyn Write) -> Result<(), Error> {
    map_sealed(&|chunk| key.open(chunk), input, output)
}

/// Moves all of `input` from the `old` key to the `new` one. Each chunk keeps its place and its size.
pub(crate) fn reseal(
    old: &PayloadKey,
    new: &PayloadKey,
    input: Input,
    output: &mut dyn Write,
) -> Result<(), Error> {
    map_sealed(&|chunk| old.open(chunk).map(|()| new.seal(chunk)), input, output)
}

/// Writes what `work` makes of each sealed chunk of `input`.
fn map_sealed(
    work: &(dyn Fn(&mut Chunk) -> Result<(), Error> + Sync),
    input: Input,
    output: &mut dyn Write,
) -> Result<(), Error> {
    let work = |mut chunk| work(&mut chunk).map(|()| chunk);
    thread::scope(|scope| {
        let mut pipeline = Pipeline::new(input, Pool::new(scope, &work), output);
        let mut chunk = pipeline.next_chunk();
        while pipeline.fill(&mut chunk, CHUNK_LEN + TAG_LEN)? {
            pipeline.push(chunk)?;
            chunk = pipeline.next_chunk();
        }
        pipeline.finish((chunk.len > 0).then_some(chunk))
    })
}

type ChunkPool<'scope, 'env> = Pool<'scope, 'env, Chunk, Result<Chunk, Error>>;

/// The chunks between the input and the output.
struct Pipeline<'i, 'o, 'scope, 'env> {
    input: Input<'i>,
    pool: ChunkPool<'scope, 'env>,
    output: &'o mut dyn Write,
    /// Chunks that have been written, and whose buffers are free.
    used: Vec<Chunk>,
    next_index: u64,
    chunks_since_wait: usize,
    has_written_last: bool,
}

impl<'i, 'o, 'scope, 'env> Pipeline<'i, 'o, 'scope, 'env> {
    fn new(input: Input<'i>, pool: ChunkPool<'scope, 'env>, output: &'o mut dyn Write) -> Self {
        Self {
            input,
            pool,
            output,
            used: Vec::new(),
            next_index: 0,
            chunks_since_wait: 0,
            has_written_last: false,
        }
    }

    fn next_chunk(&mut self) -> Chunk {
        let chunk = Chunk::new(self.next_index, self.used.pop());
        self.next_index += 1;
        chunk
    }

    /// Reads until `chunk` has `len` bytes. It returns false if the input ends first.
    fn fill(&mut self, chunk: &mut Chunk, len: usize) -> Result<bool, Error> {
        while chunk.len < len {
            if (self.input.is_ready)() {
                self.write_finished()?;
            } else {
                // The read may wait for ever, and no output or error must wait with it.
                self.write_all()?;
                self.chunks_since_wait = 0;
            }
            match self.input.reader.read(&mut chunk.buffer[chunk.len..len]) {
                Ok(0) => return Ok(false),
                Ok(read) => chunk.len += read,
                // A fault in an earlier chunk is the one to report.
                Err(error) => return self.write_all().and(Err(Error::from_io(error))),
            }
        }
        Ok(true)
    }

    /// Hands a chunk to the pool, and makes room for the next.
    fn push(&mut self, chunk: Chunk) -> Result<(), Error> {
        self.write_finished()?;
        self.pool.push(chunk);
        self.chunks_since_wait = self.chunks_since_wait.saturating_add(1);
        // The pool is full only if it is slower than both the input and the output.
        if self.pool.is_full() && self.chunks_since_wait > CHUNKS_BEFORE_THREADS {
            self.pool.grow();
        }
        while self.pool.is_full()
            && let Some(result) = self.pool.pop()
        {
            self.write(result?)?;
        }
        Ok(())
    }

    /// Writes all that is left, and then the chunk in which the input ended.
    fn finish(mut self, remainder: Option<Chunk>) -> Result<(), Error> {
        if let Some(chunk) = remainder {
            self.pool.push(chunk);
        }
        self.write_all()?;
        if !self.has_written_last {
            return Err(Error::Truncated);
        }
        self.output.flush().map_err(Error::Write)
    }

    fn write_finished(&mut self) -> Result<(), Error> {
        while let Some(result) = self.pool.pop_finished() {
            self.write(result?)?;
        }
        Ok(())
    }

    fn write_all(&mut self) -> Result<(), Error> {
        while let Some(result) = self.pool.pop() {
            self.write(result?)?;
        }
        Ok(())
    }

    fn write(&mut self, chunk: Chunk) -> Result<(), Error> {
        // The sender has the key, and so can put a chunk with a valid tag after the last.
        if self.has_written_last {
            return Err(Error::DamagedContents);
        }
        self.output.write_all(chunk.bytes()).map_err(Error::Write)?;
        self.has_written_last = chunk.is_last;
        self.used.push(chunk);
        Ok(())
    }
}
