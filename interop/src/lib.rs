//! What the example client and server share.

use std::sync::Arc;

use kemkit_rustls::rustls_0_23 as kemkit;
use rustls::crypto::{CryptoProvider, SupportedKxGroup, aws_lc_rs};

pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

pub static GROUPS: [(&str, &dyn SupportedKxGroup); 5] = [
    ("X25519MLKEM768", kemkit::X25519MLKEM768),
    ("MLKEM768", kemkit::MLKEM768),
    ("MLKEM1024", kemkit::MLKEM1024),
    ("MLKEM_ETM768", kemkit::MLKEM_ETM768),
    ("X25519MLKEM_ETM768", kemkit::X25519MLKEM_ETM768),
];

/// aws-lc-rs with kemkit's groups: the usual choice, or only the one named. `stock` leaves kemkit out.
pub fn provider(only: Option<&String>) -> Result<Arc<CryptoProvider>> {
    if only.is_some_and(|only| only == "stock") {
        return Ok(Arc::new(aws_lc_rs::default_provider()));
    }
    // This is the one line that a service changes.
    let mut provider = kemkit::provider(aws_lc_rs::default_provider());
    if let Some(only) = only {
        let group = GROUPS.iter().find(|(name, _)| name == only);
        provider.kx_groups =
            vec![group.ok_or(format!("the groups are {:?}", GROUPS.map(|(name, _)| name)))?.1];
    }
    Ok(Arc::new(provider))
}

pub fn negotiated_group(connection: &rustls::CommonState) -> String {
    let Some(code) = connection.negotiated_key_exchange_group().map(|group| group.name()) else {
        return "no group".to_owned();
    };
    let ours = GROUPS.iter().find(|(_, group)| group.name() == code);
    ours.map_or_else(|| format!("{code:?}"), |(name, _)| (*name).to_owned())
}
