//! The groups by themselves. Whole handshakes need a crypto provider, and are tested in `interop/`.

use kemkit_rustls::rustls_0_23::*;
use rustls::crypto::SupportedKxGroup;
use rustls::{Error, PeerMisbehaved, ProtocolVersion};

const INVALID: Option<Error> = Some(Error::PeerMisbehaved(PeerMisbehaved::InvalidKeyShare));

/// Each group with its code point and the sizes of its two shares and of its secret.
fn groups() -> [(&'static dyn SupportedKxGroup, u16, [usize; 3]); 5] {
    [
        (X25519MLKEM768, 0x11ec, [1216, 1120, 64]),
        (MLKEM768, 0x0201, [1184, 1088, 32]),
        (MLKEM1024, 0x0202, [1568, 1568, 32]),
        (MLKEM_ETM768, 0xfee0, [1184, 1104, 32]),
        (X25519MLKEM_ETM768, 0xfee1, [1216, 1136, 64]),
    ]
}

/// The errors of a server that gets a changed client share, and of a client that gets a changed reply.
fn errors(group: &dyn SupportedKxGroup, change: impl Fn(&mut Vec<u8>)) -> [Option<Error>; 2] {
    let client = group.start().unwrap();
    let (mut offer, mut reply) =
        (client.pub_key().to_vec(), group.start_and_complete(client.pub_key()).unwrap().pub_key);
    change(&mut offer);
    change(&mut reply);
    [group.start_and_complete(&offer).err(), client.complete(&reply).err()]
}

#[test]
fn both_ends_agree() {
    for (group, code, sizes) in groups() {
        let client = group.start().unwrap();
        let server = group.start_and_complete(client.pub_key()).unwrap();
        assert_eq!(
            [client.pub_key().len(), server.pub_key.len(), server.secret.secret_bytes().len()],
            sizes
        );
        assert_eq!(
            client.complete(&server.pub_key).unwrap().secret_bytes(),
            server.secret.secret_bytes()
        );
        assert_eq!(u16::from(group.name()), code);
        assert!(!group.usable_for_version(ProtocolVersion::TLSv1_2));
    }
}

#[test]
fn a_share_of_the_wrong_size_is_refused() {
    for (group, ..) in groups() {
        assert_eq!(errors(group, |share| share.push(0)), [INVALID; 2]);
        assert_eq!(errors(group, |share| _ = share.pop()), [INVALID; 2]);
        assert_eq!(errors(group, |share| share.truncate(5)), [INVALID; 2]);
    }
}

#[test]
fn invalid_keys_points_and_tags_are_refused() {
    assert_eq!(errors(MLKEM768, |share| share[..9].fill(0xff)), [INVALID, None]);
    assert_eq!(errors(MLKEM_ETM768, |share| share[..9].fill(0xff)), [INVALID; 2]);
    for group in [X25519MLKEM768, X25519MLKEM_ETM768] {
        assert_eq!(
            errors(group, |share| share.last_chunk_mut::<32>().unwrap().fill(0)),
            [INVALID; 2]
        );
        for point in [&[0; 32][..], &[9; 31], &[9; 33]] {
            assert_eq!(group.start().unwrap().complete_hybrid_component(point).err(), INVALID);
        }
    }
}
