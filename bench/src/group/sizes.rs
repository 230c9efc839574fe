//! The sizes of real updates in trees that are not full.

use kemkit_group::Candidate;

use super::stage::{Stage, candidates, payload, shuffled};
use crate::results::print_table;

const MEMBERS: usize = 4096;

/// The first member's update, as the tree fills and after removals.
fn worn(members: &[Candidate], arity: Option<usize>) -> Vec<String> {
    let (mut stage, order) = (Stage::new(members, arity), shuffled(1..MEMBERS));
    let mut sizes = vec![stage.group.arity(), payload(&stage.update(0))];
    order[..100].iter().for_each(|&member| drop(stage.update(member)));
    sizes.push(payload(&stage.update(0)));
    stage.fill();
    sizes.push(payload(&stage.update(0)));
    for percent in [1, 10, 50] {
        let mut stage = stage.copy();
        stage.remove(order[..MEMBERS * percent / 100].iter().copied());
        sizes.push(payload(&stage.update(0)));
    }
    sizes.iter().map(usize::to_string).collect()
}

pub fn run() {
    for name in ["mKEM-768", "mKEM-Frodo-640"] {
        let members = candidates(name.parse().unwrap(), MEMBERS);
        let states = "New | 100 have updated | Full | 1% removed | 10% removed | 50% removed";
        let rows = [Some(2), None].map(|arity| worn(&members, arity));
        print_table(&format!("Arity, {name}, {MEMBERS} members | {states}"), rows);
    }
}
