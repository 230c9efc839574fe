//! The sizes of real updates: the paper's figure 10, and trees that are not full.

use kemkit::mkem::Setup;
use kemkit_group::Candidate;
use kemkit_group::hazmat::act_as;

use super::chart::Point;
use super::{Stage, candidates, chart, payload};
use crate::results::print_table;

const ALGORITHMS: [&str; 2] = ["mKEM-768", "mKEM-Frodo-640"];
const LARGEST: u32 = 15;
/// The size of the groups whose trees are not full.
const WORN: usize = 4096;

/// The paper's formula (9), which the real commits are held against.
fn update_bound(setup: &Setup, arity: usize, members: usize) -> usize {
    let level = setup.algorithm().encapsulation_key_len() + setup.shared_len();
    (1 + (members - 1).ilog(arity) as usize) * (level + (arity - 1) * setup.slot_len())
}

fn point(setup: &Setup, members: &[Candidate]) -> Point {
    let bound = |arity| update_bound(setup, arity, members.len());
    let arity = (2..=members.len()).min_by_key(|&arity| bound(arity)).unwrap();
    let [binary, wide] = [2, arity].map(|arity| {
        let mut stage = Stage::new(members, Some(arity));
        stage.fill_copath();
        let size = payload(&stage.update(0));
        assert!(size <= bound(arity), "formula (9) is exceeded");
        size
    });
    Point { members: members.len(), binary, arity, wide }
}

/// All members but the first, in a fixed order that looks random.
fn shuffled() -> Vec<usize> {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    let mut members = Vec::from_iter(1..WORN);
    members.sort_by_key(|member| BuildHasherDefault::<DefaultHasher>::new().hash_one(member));
    members
}

/// The first member's update, as the tree fills and after removals.
fn worn(members: &[Candidate], arity: Option<usize>) -> Vec<String> {
    let (mut stage, order) = (Stage::new(members, arity), shuffled());
    let mut sizes = vec![stage.group.arity(), payload(&stage.update(0))];
    order[..100].iter().for_each(|&member| drop(stage.update(member)));
    sizes.push(payload(&stage.update(0)));
    stage.fill();
    sizes.push(payload(&stage.update(0)));
    for percent in [1, 10, 50] {
        let names = order[..WORN * percent / 100].iter().map(usize::to_string);
        let mut stage = stage.copy();
        act_as(&mut stage.group, &members[0]).unwrap();
        let commit = stage.group.remove(names).unwrap();
        let _ = stage.group.apply(&commit).unwrap();
        sizes.push(payload(&stage.update(0)));
    }
    sizes.iter().map(usize::to_string).collect()
}

fn measure(name: &str) -> (Vec<Point>, [Vec<String>; 2]) {
    let setup = Setup::new(name.parse().unwrap()).unwrap();
    let members = candidates(setup.algorithm(), 1 << LARGEST);
    let points = (1..=LARGEST).map(|log| point(&setup, &members[..1 << log])).collect();
    (points, [Some(2), None].map(|arity| worn(&members[..WORN], arity)))
}

pub fn run(chart_path: Option<&str>) {
    // Nothing here is timed.
    let threads = ALGORITHMS.map(|name| (name, std::thread::spawn(|| measure(name))));
    let curves = threads.map(|(name, thread)| {
        let (points, worn) = thread.join().unwrap();
        let rows = points.iter().map(|&Point { members, binary, arity, wide }| {
            let ratio = format!("{:.2}×", binary as f64 / wide as f64);
            [members, binary, arity, wide].iter().map(usize::to_string).chain([ratio]).collect()
        });
        print_table(&format!("Members, {name} | Binary | Best arity | With it | Ratio"), rows);
        let states = "New | 100 have updated | Full | 1% removed | 10% removed | 50% removed";
        print_table(&format!("Arity, {name}, {WORN} members | {states}"), worn);
        (name, points)
    });
    if let Some(path) = chart_path {
        std::fs::write(path, chart::draw(&curves)).unwrap();
    }
}
