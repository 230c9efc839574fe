//! The groups for rustls 0.23. They work in TLS 1.3 only.
//!
//! Wrap the provider that you use:
//!
//! ```
//! # fn at_start_up(default_provider: rustls::crypto::CryptoProvider) {
//! let provider = kemkit_rustls::rustls_0_23::provider(default_provider);
//! let builder = rustls::ServerConfig::builder_with_provider(provider.into());
//! # }
//! ```
//!
//! For another choice of groups, put them in the provider's `kx_groups` yourself. rustls does not
//! know that a private-use group is post-quantum, and a server may prefer any group that it does
//! know. So to be sure of an ML-KEM-EtM group, offer it alone.

mod group;

use group::Group;
use kemkit_keyshare::groups;
use rustls::NamedGroup;
use rustls::crypto::{CryptoProvider, SupportedKxGroup};

/// ML-KEM-768 with X25519, which browsers and OpenSSL use by default.
pub static X25519MLKEM768: &dyn SupportedKxGroup = &Group(groups::X25519MLKEM768);

/// ML-KEM-768 alone.
pub static MLKEM768: &dyn SupportedKxGroup = &Group(groups::MLKEM768);

/// ML-KEM-1024 alone.
pub static MLKEM1024: &dyn SupportedKxGroup = &Group(groups::MLKEM1024);

/// **Research.** ML-KEM-EtM-768-Poly1305 alone, on the private-use code point 0xFEE0.
pub static MLKEM_ETM768: &dyn SupportedKxGroup = &Group(groups::MLKEM_ETM768);

/// **Research.** ML-KEM-EtM-768-Poly1305 with X25519, on the private-use code point 0xFEE1.
pub static X25519MLKEM_ETM768: &dyn SupportedKxGroup = &Group(groups::X25519MLKEM_ETM768);

/// `base`, with our [`X25519MLKEM768`], [`MLKEM768`] and [`MLKEM1024`] in the places of its own.
/// Its other groups and its order stay as they are.
///
/// If `base` has only classical groups, [`X25519MLKEM768`] is added as its first choice. A provider
/// that has a post-quantum group gains none, so one that is limited to `MLKEM1024` stays so.
///
/// The result is not FIPS-validated, even if `base` is.
pub fn provider(mut base: CryptoProvider) -> CryptoProvider {
    for group in &mut base.kx_groups {
        let ours = [X25519MLKEM768, MLKEM768, MLKEM1024];
        *group = ours.into_iter().find(|ours| ours.name() == group.name()).unwrap_or(*group);
    }
    if base.kx_groups.iter().all(|group| is_classical(group.name())) {
        base.kx_groups.insert(0, X25519MLKEM768);
    }
    base
}

/// Elliptic curves and finite fields have the code points below ML-KEM's. Any other group
/// may be post-quantum, even if rustls does not know it.
fn is_classical(group: NamedGroup) -> bool {
    u16::from(group) < 0x0200
}
