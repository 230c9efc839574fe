//! Which cipher suite a KEM gets.

use super::*;
use crate::CipherSuite::{self, Aes128GcmSha256, Aes256GcmSha384, ChaCha20Poly1305Sha256};
use crate::HandshakeKind::{FallBack, Full, PreDistributed};

const STRONG: &str = "ML-KEM-1024";

fn with_server_key(mut setup: Setup, kem: &str) -> Setup {
    let key = key(kem, "server");
    setup.client.trust.keys = vec![key.encapsulation_key()];
    setup.client.server_key = setup.client.server_key.map(|_| key.encapsulation_key());
    setup.server.identities = vec![Identity::new(key)];
    setup
}

fn outcome(ends: &(Client, Server)) -> (HandshakeKind, CipherSuite) {
    let mut pair = Pair::new(ends);
    pair.settle();
    pair.assert_connected();
    pair.0[0].cx.negotiated.unwrap()
}

#[test]
fn a_category_5_kem_in_any_place_gets_aes_256_without_a_fall_back() {
    for kind in [Full, PreDistributed] {
        let plain = Setup::new((kind, true));
        assert_eq!(outcome(&plain.ends()), (kind, Aes128GcmSha256));

        let (mut ephemeral, mut client) = (plain.clone(), plain.clone());
        ephemeral.client.kem = algorithm("ML-KEM-EtM-1024-GMAC");
        client.client.identity = Some(Identity::new(key(STRONG, "client")));
        client.trust(1).keys = vec![key(STRONG, "client").encapsulation_key()];
        for mut setup in [ephemeral, client, with_server_key(plain, STRONG)] {
            assert_eq!(outcome(&setup.ends()), (kind, Aes256GcmSha384));
            setup.client.suites = vec![Aes128GcmSha256, ChaCha20Poly1305Sha256, Aes256GcmSha384];
            assert_eq!(outcome(&setup.ends()), (kind, ChaCha20Poly1305Sha256));
            setup.client.suites = vec![Aes128GcmSha256];
            assert_eq!(outcome(&setup.ends()), (kind, Aes128GcmSha256));
        }
    }
}

#[test]
fn a_server_chooses_aes_256_for_a_client_that_lists_aes_128_first() {
    let listing_aes_128_first = |setup: Setup| {
        let mut ends = setup.ends();
        std::sync::Arc::get_mut(&mut ends.0.0).unwrap().suites = CipherSuite::ALL.into();
        outcome(&ends)
    };
    for (mode, kind) in [
        ((Full, true), Full),
        ((PreDistributed, false), PreDistributed),
        ((PreDistributed, true), FallBack),
    ] {
        let mut ephemeral = Setup::new(mode);
        ephemeral.client.kem = algorithm(STRONG);
        for setup in [ephemeral, with_server_key(Setup::new(mode), STRONG)] {
            assert_eq!(listing_aes_128_first(setup), (kind, Aes256GcmSha384));
        }
    }
    // This key is too large for a fall-back.
    let mut setup = with_server_key(Setup::new((PreDistributed, true)), "mceliece348864f");
    setup.client.kem = algorithm(STRONG);
    assert_eq!(listing_aes_128_first(setup), (PreDistributed, Aes128GcmSha256));
}

/// This catches a new row of the table of algorithms that leaves its category out.
#[test]
fn the_largest_parameter_sets_are_category_5() {
    for kem in Algorithm::all() {
        let is_largest = ["1024", "1344", "FireSaber"].iter().any(|it| kem.name().contains(it));
        assert_eq!(kem.is_category_5(), is_largest, "{kem}");
    }
}
