//! What an end remembers of a peer changes no byte and no verdict.

use kemkit_testing::flipped;

use super::*;
use crate::cert::verify::Roots;
use crate::cert::{self, Certificate};

#[test]
fn later_handshakes_with_the_same_coins_have_the_same_bytes() {
    for setup in modes().map(Setup::new).flat_map(|it| [it.clone().with_certificates(), it]) {
        let ends = setup.ends();
        let flights = [(); 5].map(|()| {
            let mut pair = Pair::new(&ends);
            let flights = pair.settle();
            pair.assert_connected();
            flights
        });
        assert!(flights.iter().all(|later| *later == flights[0]));
    }
}

#[test]
fn a_certificate_that_was_accepted_still_expires_and_cannot_be_altered() {
    let roots = Roots::new(&[AUTHORITY.certificate().clone()], Some(NAME)).unwrap();
    let leaf = certified("server", NAME).chain.remove(0);
    assert!(roots.verify(&leaf, &[], day(15)).is_ok());
    assert_eq!(roots.verify(&leaf, &[], day(21)), Err(cert::Error::Expired));
    // These are in the serial number, and in the signature.
    for position in [20, leaf.as_der().len() - 500] {
        let altered = Certificate::read_all(&flipped(leaf.as_der(), position)).unwrap();
        assert_eq!(roots.verify(&altered[0], &[], day(15)), Err(cert::Error::BadSignature));
    }
}
