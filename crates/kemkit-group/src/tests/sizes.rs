//! An update's size, against the paper's formula (9).

use kemkit::mkem::Setup;

use super::{World, reload};
use crate::hazmat::{act_as, payload_len};
use crate::parameters::{default_arity, update_bound};

fn payload(commit: &[u8]) -> usize {
    payload_len(commit).unwrap()
}

fn setup(algorithm: &str) -> Setup {
    Setup::new(algorithm.parse().unwrap()).unwrap()
}

#[test]
fn the_formula_and_its_best_arity() {
    let setup = setup("mKEM-768");
    assert_eq!([2, 8].map(|arity| update_bound(&setup, arity, 32_768)), [34_080, 15_200]);
    assert_eq!(default_arity(&setup), 8);
    for setup in super::algorithms().map(|algorithm| Setup::new(algorithm).unwrap()) {
        let best = (2..=1 << 15).map(|arity| update_bound(&setup, arity, 1 << 15)).min();
        assert_eq!(Some(update_bound(&setup, default_arity(&setup), 1 << 15)), best);
    }
}

#[test]
fn a_full_tree_meets_the_formula() {
    for (arity, size) in [(2, 8), (3, 9), (3, 11), (8, 10)] {
        let mut world = World::new("mKEM-768", arity, size);
        (0..size).step_by(arity).for_each(|author| drop(world.update(author)));
        let sizes = Vec::from_iter((0..size).map(|author| payload(&world.make_update(author))));
        let bound = update_bound(&setup("mKEM-768"), arity, size);
        assert!(sizes.iter().all(|&size| size <= bound), "{sizes:?}");
        if arity.pow(size.ilog(arity)) == size {
            assert_eq!(sizes, vec![bound; size]);
        }
    }
}

#[test]
fn blanks_and_unmerged_leaves_cost_a_slot_and_skipped_parents_nothing() {
    let (level, slot) = (1184 + 960, 128);
    let mut world = World::new("mKEM-768", 3, 8);
    assert_eq!(payload(&world.update(0)), 2 * level + 7 * slot);
    world.update(3);
    world.update(6);
    assert_eq!(payload(&world.update(0)), 2 * level + 4 * slot);
    world.add(0, 1);
    assert_eq!(payload(&world.update(0)), 2 * level + 5 * slot);
    world.remove(0, &["1", "2"]);
    assert_eq!(payload(&world.update(0)), level + 3 * slot);
    world.remove(1, &["0", "6", "7", "8"]);
    assert_eq!(payload(&world.update(0)), level + 2 * slot);
    world.remove(0, &["4", "5"]);
    assert_eq!(payload(&world.update(0)), 1184);
}

#[test]
fn the_benchmark_makes_real_commits() {
    let mut world = World::new("mKEM-512", 2, 3);
    let (candidates, commit, _) = world.make_add(0, 1);
    world.deliver(&commit);
    let mut actor = reload(&world.members[0]);
    act_as(&mut actor, &candidates[0]).unwrap();
    let commit = actor.update().unwrap();
    world.members.push(actor);
    world.deliver(&commit);
    world.update(0);
}
