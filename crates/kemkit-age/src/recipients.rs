//! The keys that a file is encrypted to.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use kemkit::any::{Algorithm, EncapsulationKey};
use kemkit::mkem::Setup;

use crate::file_key::FileKey;
use crate::format::Stanza;
use crate::header::{MAC_LINE_LEN, VERSION_LINE};
use crate::limits::MAX_HEADER_LEN;
use crate::strings::{X_WING, ensure_usable};
use crate::{Error, memory, native, stanza, tagged};

const OVERHEAD: usize = VERSION_LINE.len() + MAC_LINE_LEN;
const NATIVE_STANZA_LEN: usize = 1557;
/// The most that Go's age 1.3.2 reads.
const GO_STANZAS: usize = 1024;
const GO_HEADER_LEN: usize = 2 << 20;

/// A set of X-Wing, MLKEM768-P256 and multi-recipient public keys.
#[derive(Clone, Default)]
pub struct Recipients {
    /// The keys of each mKEM, which share one stanza.
    shared: Vec<(Setup, Vec<EncapsulationKey>)>,
    native: Vec<EncapsulationKey>,
    tagged: Vec<EncapsulationKey>,
    fingerprints: HashSet<(Algorithm, [u8; 32])>,
    progress: Option<Arc<dyn Fn(usize, usize) + Send + Sync>>,
}

impl Recipients {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a key, unless it is there already. An error changes nothing.
    pub fn add(&mut self, key: &EncapsulationKey) -> Result<(), Error> {
        let algorithm = key.algorithm();
        let fingerprint = (algorithm, key.fingerprint());
        if self.fingerprints.contains(&fingerprint) {
            return Ok(());
        }
        self.check_memory_for_more()?;
        let room = MAX_HEADER_LEN - self.header_len();
        if algorithm == X_WING {
            if native::ends_in_small_order(key.as_bytes()) {
                return Err(kemkit::Error::SmallOrderPoint.into());
            }
            ensure_room(room, NATIVE_STANZA_LEN)?;
            self.native.push(key.clone());
        } else if algorithm == tagged::ALGORITHM {
            ensure_room(room, tagged::STANZA_LEN)?;
            self.tagged.push(key.clone());
        } else {
            ensure_usable(algorithm)?;
            match self.shared.iter_mut().find(|(setup, _)| setup.algorithm() == algorithm) {
                Some((setup, _)) if !setup.contains(key) => {
                    return Err(Error::OtherMatrix { algorithm });
                }
                Some((setup, keys)) => {
                    let [old, new] = [0, 1].map(|more| stanza::len(setup, keys.len() + more));
                    ensure_room(room, new - old)?;
                    keys.push(key.clone());
                }
                None => {
                    let setup = Setup::of(key)?;
                    ensure_room(room, stanza::len(&setup, 1))?;
                    let threads = std::thread::available_parallelism().map_or(1, Into::into);
                    self.shared.push((setup.with_threads(threads), vec![key.clone()]));
                }
            }
        }
        self.fingerprints.insert(fingerprint);
        Ok(())
    }

    /// Reading and keeping a key aborts the process if it cannot allocate. So every few keys, this tries
    /// for the memory that the next few will take, with that of the tables if they double.
    fn check_memory_for_more(&self) -> Result<(), Error> {
        let is_due = self.len() % 32 == 31;
        match !is_due || memory::is_available(192 * self.len() + (1 << 20)) {
            true => Ok(()),
            false => Err(Error::OutOfMemory),
        }
    }

    /// Reports the slots of each mKEM's stanza as they are filled, as [`Setup::with_progress`] does.
    pub fn set_progress(&mut self, progress: impl Fn(usize, usize) + Send + Sync + 'static) {
        self.progress = Some(Arc::new(progress));
    }

    /// The number of different keys.
    pub fn len(&self) -> usize {
        self.fingerprints.len()
    }

    /// Whether there is no key.
    pub fn is_empty(&self) -> bool {
        self.fingerprints.is_empty()
    }

    /// The header's size in bytes.
    pub(crate) fn header_len(&self) -> usize {
        let shared = self.shared.iter().map(|(setup, keys)| stanza::len(setup, keys.len()));
        let own = self.native.len() * NATIVE_STANZA_LEN + self.tagged.len() * tagged::STANZA_LEN;
        OVERHEAD + shared.sum::<usize>() + own
    }

    /// Whether Go's age would read the header if it had so many more stanzas and bytes.
    pub(crate) fn suits_go_age_with(&self, stanzas: usize, bytes: usize) -> bool {
        self.shared.len() + self.native.len() + self.tagged.len() + stanzas <= GO_STANZAS
            && self.header_len() + bytes <= GO_HEADER_LEN
    }

    /// The stanzas that give `file_key` to all of the keys.
    pub(crate) fn stanzas(&self, file_key: &FileKey) -> Result<Vec<Stanza>, Error> {
        if self.is_empty() {
            return Err(Error::NoRecipient);
        }
        let shared = self.shared.iter().map(|(setup, keys)| {
            let watched = self.progress.clone().map(|progress| {
                setup.clone().with_progress(move |count, total| progress(count, total))
            });
            stanza::wrap(watched.as_ref().unwrap_or(setup), keys, file_key)
        });
        let native = self.native.iter().map(|key| native::wrap(key, file_key));
        let tagged = self.tagged.iter().map(|key| tagged::wrap(key, file_key));
        shared.chain(native).chain(tagged).collect()
    }
}

/// Whether Go's age would read the header. It has room for 1,024 X-Wing keys, or about 12,000 of an
/// mKEM.
pub fn suits_go_age(all: &Recipients) -> bool {
    all.suits_go_age_with(0, 0)
}

/// Whether `key` is one of `all`.
pub fn is_among(key: &EncapsulationKey, all: &Recipients) -> bool {
    all.fingerprints.contains(&(key.algorithm(), key.fingerprint()))
}

fn ensure_room(room: usize, needed: usize) -> Result<(), Error> {
    if needed <= room { Ok(()) } else { Err(Error::TooManyRecipients) }
}

impl fmt::Debug for Recipients {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Recipients({} keys)", self.len())
    }
}
