//! What one member downloads of an update, as the group grows and in three states of its tree.

use std::collections::BTreeSet;

use kemkit_group::{Candidate, Commit};
use report::{Chart, Panel, Series, Shape, Unit};

use super::stage::{DEFAULT_KEM, Stage, candidates, shuffled};
use crate::results::print_table;

const LARGEST: usize = 1 << 15;
const TREES: [&str; 3] = ["Just created", "Full", "Half removed"];

/// An update's bytes.
#[derive(Clone, Copy)]
struct Update {
    whole: usize,
    largest_part: usize,
}

impl Update {
    /// The first member's. No other member has a longer path.
    fn of(stage: &mut Stage) -> Self {
        let bytes = stage.update(0);
        let (commit, group) = (Commit::from_bytes(&bytes).unwrap(), &stage.group);
        let leaves = group.members().map(|member| group.leaf_of(member.name()).unwrap());
        let parts = leaves.map(|leaf| commit.cut(leaf).unwrap().len());
        Self { whole: bytes.len(), largest_part: parts.max().unwrap() }
    }
}

/// An update in each of [`TREES`].
fn updates(members: &[Candidate], arity: Option<usize>) -> [Update; 3] {
    let mut stage = Stage::new(members, arity);
    let created = Update::of(&mut stage);
    stage.fill_copath();
    let full = Update::of(&mut stage);

    // The last member stays, because the tree's top level may be there for it alone.
    let order = shuffled(1..members.len() - 1);
    let removed = BTreeSet::from_iter(order.into_iter().take(members.len() / 2));
    // A removal blanks a whole path, so only the parents that will keep their keys need any.
    let arity = stage.group.arity();
    stage.fill_where(|first| removed.range(first..first + arity).next().is_none());
    if !removed.is_empty() {
        stage.remove(removed);
    }
    [created, full, Update::of(&mut stage)]
}

struct Point {
    members: usize,
    default: [Update; 3],
    binary: [Update; 3],
}

fn chart(points: &[&Point], arity: usize) -> Chart {
    let series = |name: String, bytes: &dyn Fn(&Point) -> usize| Series {
        name,
        values: points.iter().map(|point| Some(bytes(point) as f64 / 1e3)).collect(),
    };
    let panels = TREES.iter().enumerate().map(|(tree, &title)| Panel {
        title: title.into(),
        unit: Unit::plain("kB", "kB"),
        series: vec![
            series("whole commit, binary tree".into(), &|it| it.binary[tree].whole),
            series(format!("whole commit, arity {arity}"), &|it| it.default[tree].whole),
            series(format!("largest part, arity {arity}"), &|it| it.default[tree].largest_part),
        ],
    });
    Chart {
        title: format!("Kilobytes that a member downloads of an update, with {DEFAULT_KEM}"),
        shape: Shape::LogLines { axis: "members".into() },
        labels: points.iter().map(|point| point.members.to_string()).collect(),
        panels: panels.collect(),
    }
}

/// Prints a table for each tree, and returns the chart as SVG.
pub fn run() -> String {
    let all = candidates(DEFAULT_KEM.parse().unwrap(), LARGEST);
    let arity = Stage::new(&all[..2], None).group.arity();
    // One member past a power of the arity, the tree has just gained a level, and a part a key.
    let past_powers = (1..=LARGEST.ilog(arity)).map(|power| arity.pow(power) + 1);
    let sizes = (1..=LARGEST.ilog2()).map(|power| 1 << power).chain(past_powers);
    let points = Vec::from_iter(BTreeSet::from_iter(sizes).into_iter().map(|members| {
        let [default, binary] = [None, Some(2)].map(|arity| updates(&all[..members], arity));
        Point { members, default, binary }
    }));

    for (tree, title) in TREES.iter().enumerate() {
        let rows = points.iter().map(|point| {
            let (default, binary) = (point.default[tree], point.binary[tree]);
            [point.members, default.largest_part, default.whole, binary.largest_part, binary.whole]
                .map(|number| number.to_string())
                .to_vec()
        });
        let columns = "Largest part | Whole commit | Binary: largest part | Binary: whole commit";
        print_table(&format!("{title}, arity {arity}: members | {columns}"), rows);
    }
    let plotted = Vec::from_iter(points.iter().filter(|point| point.members.is_power_of_two()));
    chart(&plotted, arity).svg()
}
