//! A row of the table of algorithms.

use core::fmt;

use crate::kem::erased::{ErasedKem, ErasedStorage};
use crate::kem::{Kem, LongTerm, Storage};
#[cfg(feature = "mkem")]
use crate::transform::multi::{Mpke, MultiRecipient, erased::ErasedMulti};

/// How far an algorithm has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// A published standard.
    Standard,
    /// An IETF draft, which may still change.
    Draft,
    /// A stable specification by its designers, which is not a NIST or IETF standard.
    Specification,
    /// A research paper's proposal.
    Research,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Standard => "standard",
            Self::Draft => "draft",
            Self::Specification => "specification",
            Self::Research => "research",
        })
    }
}

#[cfg_attr(not(feature = "keyfile"), allow(dead_code))]
pub(super) struct Row {
    /// It is part of the wire formats, and never changes.
    pub code: u8,
    pub name: &'static str,
    /// Other people's names for exactly this KEM.
    pub aliases: &'static [&'static str],
    pub status: Status,
    pub warning: Option<&'static str>,
    pub is_category_5: bool,
    /// The object identifier of its keys in PKCS#8 and X.509.
    pub oid: Option<&'static str>,
    /// Whether that identifier is ISO's, under which a private key has only the expanded form.
    pub has_iso_oid: bool,
    /// Its `alg` in a JSON Web Key.
    pub jwk_name: Option<&'static str>,
    /// Its identifier in IANA's registry of HPKE KEMs.
    pub hpke_id: Option<u16>,
    /// See [`Algorithm::plain_uses`](super::Algorithm::plain_uses). It may depend on the back end.
    pub plain_uses: fn() -> u32,

    pub kem: ErasedKem,
    pub storage: Option<ErasedStorage>,
    #[cfg(feature = "mkem")]
    pub multi: Option<ErasedMulti>,
}

// Which of these the table uses depends on the features.
#[allow(dead_code)]
impl Row {
    pub const fn single_use<K: Kem>(code: u8, name: &'static str, status: Status) -> Self {
        Self {
            code,
            name,
            aliases: &[],
            status,
            warning: None,
            is_category_5: false,
            oid: None,
            has_iso_oid: false,
            jwk_name: None,
            hpke_id: None,
            plain_uses: || 1,
            kem: ErasedKem::of::<K>(),
            storage: None,
            #[cfg(feature = "mkem")]
            multi: None,
        }
    }

    pub const fn long_term<K: LongTerm + Storage>(
        code: u8,
        name: &'static str,
        status: Status,
    ) -> Self {
        Self {
            storage: Some(ErasedStorage::of::<K>()),
            ..Self::single_use::<K>(code, name, status)
        }
    }

    #[cfg(feature = "mkem")]
    pub const fn multi_recipient<E: Mpke>(code: u8, name: &'static str, status: Status) -> Self
    where
        MultiRecipient<E>: LongTerm,
    {
        Self {
            multi: Some(ErasedMulti::of::<E>()),
            ..Self::long_term::<MultiRecipient<E>>(code, name, status)
        }
    }

    pub const fn aliases(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    pub const fn warning(self, warning: &'static str) -> Self {
        Self { warning: Some(warning), ..self }
    }

    pub const fn category_5(self) -> Self {
        Self { is_category_5: true, ..self }
    }

    pub const fn oid(self, dotted: &'static str) -> Self {
        Self { oid: Some(dotted), ..self }
    }

    pub const fn iso_oid(self, dotted: &'static str) -> Self {
        Self { has_iso_oid: true, ..self.oid(dotted) }
    }

    pub const fn jwk(self, name: &'static str) -> Self {
        Self { jwk_name: Some(name), ..self }
    }

    pub const fn hpke_id(self, id: u16) -> Self {
        Self { hpke_id: Some(id), ..self }
    }

    pub const fn plain_uses(self, plain_uses: fn() -> u32) -> Self {
        Self { plain_uses, ..self }
    }
}
