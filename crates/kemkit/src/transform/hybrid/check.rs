//! The checker that users run on their own hybrids.

use alloc::vec;

use super::combiner::{Scheme, key_pair};
use super::group::Group;
use super::kem::Hybrid;
use crate::kem::{self, Coins, Fault, ensure};

/// Tests a hybrid, for use in your own tests.
///
/// It does what [`kem::check`] does. One sound half would hide a broken one, so it also checks the KEM
/// alone, and that the group's secret depends on both the scalar and the element.
pub fn check<S: Scheme>() -> Result<(), Fault> {
    kem::check::<S::Kem>()?;

    let mut coins = Coins::new(b"group");
    let [a, b, c] = [(); 3].map(|()| {
        let (mut scalar, mut element) =
            (vec![0; S::Group::SCALAR_LEN], vec![0; S::Group::ELEMENT_LEN]);
        coins.fill(&mut scalar);
        let made = key_pair::<S::Group>(
            &mut scalar,
            &mut |more: &mut [u8]| coins.fill(more),
            &mut element,
        );
        made.map(|()| (scalar, element))
    });
    let (a, b, c) = (a?, b?, c?);
    let agree = |scalar: &[u8], element: &[u8]| {
        let mut secret = vec![0; S::Group::SECRET_LEN];
        S::Group::agree(scalar, element, &mut secret);
        secret
    };
    ensure(agree(&a.0, &b.1) == agree(&b.0, &a.1), Fault::RoundTrip)?;
    ensure(agree(&a.0, &b.1) != agree(&c.0, &b.1), Fault::WrongKey)?;
    ensure(agree(&a.0, &b.1) != agree(&a.0, &c.1), Fault::WrongKey)?;

    // The calls that a group may speed up must agree with the plain ones.
    let mut table = Default::default();
    S::Group::tabulate(&b.1, &mut table);
    for table in [None, Some(&table)] {
        let (mut element, mut secret) = (vec![0; a.1.len()], vec![0; S::Group::SECRET_LEN]);
        S::Group::exchange(&a.0, &b.1, table, &mut element, &mut secret);
        ensure(element == a.1 && secret == agree(&a.0, &b.1), Fault::RoundTrip)?;
    }
    let mut secrets = vec![0; 2 * S::Group::SECRET_LEN];
    S::Group::agree_each(&a.0, &[&b.1, &c.1], &mut secrets);
    ensure(secrets == [agree(&a.0, &b.1), agree(&a.0, &c.1)].concat(), Fault::RoundTrip)?;

    kem::check::<Hybrid<S>>()
}
