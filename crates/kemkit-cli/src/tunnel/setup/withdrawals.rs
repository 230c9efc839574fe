//! What a reload must not undo by accident: a revocation, or a denial.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::slice::from_ref;

use anyhow::{Result, ensure};
use kemkit_tls::cert::{Certificate, Crl};

use crate::files;

/// What the files of `--crl` and `--deny` held when they were last read.
#[derive(Clone, Default)]
pub struct Withdrawals {
    crls: HashMap<PathBuf, Vec<Crl>>,
    denial_files: HashSet<PathBuf>,
}

impl Withdrawals {
    /// Refuses a file that has gone back to an earlier list, which may still be current.
    pub fn note_crls(
        &mut self,
        path: &Path,
        crls: &[Crl],
        authorities: &[Certificate],
    ) -> Result<()> {
        for old in self.crls.insert(path.to_owned(), crls.to_vec()).unwrap_or_default() {
            // A new authority may have an old one's name, and numbers its lists afresh.
            let has_same_signer = |new: &&Crl| {
                let signed_both =
                    |it| [&old, new].iter().all(|crl| crl.verify(from_ref(it)).is_ok());
                authorities.iter().any(signed_both)
            };
            let mut successors = crls.iter().filter(has_same_signer).peekable();
            ensure!(
                successors.peek().is_none() || successors.any(|new| !is_earlier(new, &old)),
                "{} is older than the list in use, and may lack its revocations; put the newest one \
                 there, or restart the tunnel to accept it",
                files::name(path)
            );
        }
        Ok(())
    }

    /// Refuses a file that has lost all its bytes, as it does when a download or a copy fails.
    pub fn note_denials(&mut self, path: &Path) -> Result<()> {
        if path.metadata().is_ok_and(|file| file.is_file() && file.len() == 0) {
            ensure!(
                !self.denial_files.contains(path),
                "{} has become empty; to deny nobody, leave a # comment in it",
                files::name(path)
            );
        } else {
            self.denial_files.insert(path.to_owned());
        }
        Ok(())
    }
}

fn is_earlier(list: &Crl, other: &Crl) -> bool {
    match list.number().zip(other.number()) {
        Some((number, other)) => number < other,
        None => list.validity().start() < other.validity().start(),
    }
}
