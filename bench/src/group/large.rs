//! A group of 50,000, created, joined and updated in one process, through the public API alone.

use std::time::Instant;

use kemkit_group::{Addition, Candidate, Welcome};

use super::stage::{DEFAULT_KEM, key};
use crate::results::print_table;

const MEMBERS: usize = 50_000;

/// The most memory that this process has held so far, where Linux says so.
fn peak_megabytes() -> Option<usize> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.split_whitespace().next()?.parse::<usize>().ok()? * 1024 / 1_000_000)
}

pub fn run() {
    let (mut rows, mut start) = (Vec::new(), Instant::now());
    let mut done = |step: &str, bytes: &[usize]| {
        let bytes = Vec::from_iter(bytes.iter().map(usize::to_string)).join(" and ");
        let peak = peak_megabytes().map_or("unknown".to_owned(), |peak| peak.to_string());
        rows.push(vec![
            step.to_owned(),
            format!("{:.2}", start.elapsed().as_secs_f64()),
            bytes,
            peak,
        ]);
        start = Instant::now();
    };
    let new = |index: usize| {
        Candidate::generate(DEFAULT_KEM.parse().unwrap(), &index.to_string()).unwrap()
    };
    let (mut first, last) = (new(0).create(None).unwrap(), new(MEMBERS - 1));
    let packages = (1..MEMBERS - 1).map(|index| new(index).package().clone());
    let packages = Vec::from_iter(packages.chain([last.package().clone()]));
    done("everyone makes a package", &[last.package().to_bytes().len()]);

    let Addition { commit, welcome, .. } = first.add(&packages).unwrap();
    drop(packages);
    done("the first member adds them: commit and welcome", &[commit.len(), welcome.len()]);
    let _ = first.apply(&{ commit }).unwrap();
    done("it applies that", &[]);
    let welcome = Welcome::from_bytes(&{ welcome }).unwrap();
    let mut last = last.join(&{ welcome }, first.identity().fingerprint()).unwrap();
    done("the last member joins, checking every signature", &[]);
    let commit = last.update().unwrap();
    done("it makes the first update", &[commit.len()]);
    let _ = first.apply(&commit).and_then(|_| last.apply(&commit)).unwrap();
    assert_eq!(key(&first), key(&last));
    done("both apply that", &[]);
    drop(first);
    let state = last.save().len();
    done("it saves its state", &[state]);
    print_table("50,000 members | Seconds | Bytes | Peak memory so far, MB", rows);
}
