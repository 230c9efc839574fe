//! Files in the [age](https://age-encryption.org/v1) format, for thousands of post-quantum
//! recipients.
//!
//! All recipients of one multi-recipient KEM share one stanza, in which each adds 171 bytes. That
//! stanza is **research**, and other age programs write and open it through `age-plugin-kemkit`.
//! X-Wing and MLKEM768-P256 keys get age's own stanzas. The code has had no outside audit.
//!
//! ```
//! use kemkit::any::DecapsulationKey;
//! use kemkit_age::Recipients;
//!
//! let alice = DecapsulationKey::generate("mKEM-768-X25519".parse()?)?;
//! let bob = DecapsulationKey::generate("X-Wing".parse()?)?;
//!
//! let mut recipients = Recipients::new();
//! recipients.add(&alice.encapsulation_key())?;
//! recipients.add(&bob.encapsulation_key())?;
//!
//! let (mut file, mut opened) = (Vec::new(), Vec::new());
//! kemkit_age::encrypt(&recipients, &b"the plans"[..], &mut file)?;
//! kemkit_age::decrypt(&[alice], &file[..], &mut opened)?;
//! assert_eq!(opened, b"the plans");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod armor;
mod binding;
mod classical;
mod encoding;
mod error;
mod file;
mod file_key;
mod format;
mod header;
mod input;
mod key_text;
mod limits;
mod mangled;
mod memory;
mod native;
mod new_header;
mod passphrase;
mod payload;
mod plugin;
mod public_bech32;
mod recipients;
mod sealed;
mod secret_bech32;
mod stanza;
mod streams;
mod strings;
mod summary;
mod tagged;
mod team;
mod unlock;

pub use error::Error;
pub use file::{decrypt, encrypt};
pub use recipients::Recipients;
pub use strings::{decode_identity, decode_recipient, encode_identity, encode_recipient};

/// For `kemkit-cli`, which pins this crate's exact version, and for the bindings. It makes no API promise.
#[doc(hidden)]
pub mod internal {
    pub use crate::armor::{ARMOR_LABEL, ArmorWriter};
    pub use crate::binding::{
        Audience, Decryptor, Encryptor, Failure, Keyring, only_identity, only_recipient,
    };
    pub use crate::classical::ClassicalKey;
    pub use crate::encoding::begins_like_age;
    pub use crate::file::{decrypt_polling, encrypt_polling};
    pub use crate::key_text::{
        Identity, entries, identity, is_classical_identity, is_identity, is_key, recipient, text_of,
    };
    pub use crate::payload::CHUNK_LEN;
    pub use crate::plugin::{MAX_IDENTITIES, identity_v1, recipient_v1, suits_plugin};
    pub use crate::recipients::{is_among, suits_go_age};
    pub use crate::sealed::{ContentsKey, Sealed};
    pub use crate::strings::{TeamId, encode_plugin_identity, ensure_usable};
    pub use crate::summary::RecipientKind;
    pub use crate::team::{BadTeam, Member, Name, TEAM_MAGIC, Team, read_team, write_team};
}
