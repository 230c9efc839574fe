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
use rustls::NamedGroup;
use rustls::crypto::{CryptoProvider, SupportedKxGroup};

const ETM: &str = "ML-KEM-EtM-768-Poly1305";

/// ML-KEM-768 with X25519, which browsers and OpenSSL use by default.
pub static X25519MLKEM768: &dyn SupportedKxGroup =
    &Group::with_x25519(NamedGroup::X25519MLKEM768, "ML-KEM-768");

/// ML-KEM-768 alone.
pub static MLKEM768: &dyn SupportedKxGroup = &Group::alone(NamedGroup::MLKEM768, "ML-KEM-768");

/// ML-KEM-1024 alone.
pub static MLKEM1024: &dyn SupportedKxGroup = &Group::alone(NamedGroup::MLKEM1024, "ML-KEM-1024");

/// **Research.** ML-KEM-EtM-768-Poly1305 alone, on the private-use code point 0xFEE0.
pub static MLKEM_ETM768: &dyn SupportedKxGroup = &Group::alone(NamedGroup::Unknown(0xfee0), ETM);

/// **Research.** ML-KEM-EtM-768-Poly1305 with X25519, on the private-use code point 0xFEE1.
pub static X25519MLKEM_ETM768: &dyn SupportedKxGroup =
    &Group::with_x25519(NamedGroup::Unknown(0xfee1), ETM);

/// `base`, with our [`X25519MLKEM768`] as its first choice, and with our [`MLKEM768`] and
/// [`MLKEM1024`] in the place of its own, if it has them. Its other groups stay as they are.
///
/// The result is not FIPS-validated, even if `base` is.
pub fn provider(base: CryptoProvider) -> CryptoProvider {
    let others = base.kx_groups.iter().filter(|group| group.name() != X25519MLKEM768.name());
    let replaced = others.map(|&theirs| {
        [MLKEM768, MLKEM1024]
            .into_iter()
            .find(|ours| ours.name() == theirs.name())
            .unwrap_or(theirs)
    });
    CryptoProvider { kx_groups: [X25519MLKEM768].into_iter().chain(replaced).collect(), ..base }
}
