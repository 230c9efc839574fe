//! The files named on the command line. Every command reads and writes them through this module.

#[cfg(windows)]
mod access_list;
mod checks;
mod draft;
mod hidden;
mod lock;
mod paths;
mod permissions;
mod read;
mod rewrite;
mod secret;
mod standard;
mod text;
mod write;
mod writeback;

pub use checks::{check_output, ensure_distinct, ensure_not_terminal, ensure_one_stdin};
pub use draft::Access;
pub use lock::{Lock, is_locked, lock_shared};
pub use paths::{
    beside, folder_of, is_descriptor, is_pipe, is_regular, is_same_file, is_standard_stream,
    is_stdout, is_stream, is_terminal, is_written_to_stdout, name,
};
pub use read::{open, read, read_from};
pub use rewrite::Rewrite;
pub use text::{Line, Lines, decode, trim};
pub use write::{Staged, open_stream, stage_with, update, write_with};
