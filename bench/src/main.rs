//! Times kemkit beside its peers, and prints Markdown tables.

mod chart;
mod floor;
mod kernels;
mod mlkem;
mod paper;
mod results;

use std::path::Path;
use std::process::{Command, ExitCode};

use harness::Case;
use results::Results;

const USAGE: &str = "usage: bench [SUITE]... [--native] [--chart FILE]

  mlkem      ML-KEM and ML-KEM-EtM beside the peers (the default)
  paper      the tables of the encrypt-then-MAC paper
  kernels    each kernel on each back end

  --native   build the peers, but not kemkit, with -C target-cpu=native
  --chart    draw the mlkem suite as SVG

With KEMKIT_BACKEND=portable, the peer is libcrux's portable code.";

/// Builds the peers' program with its own flags, and starts it on one suite.
fn peer_cases(suite: &str, native: bool) -> Vec<Case> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let target = root.join("target").join(if native { "native" } else { "generic" });
    let program = target.join("peers/peers");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--quiet", "--package", "peers", "--profile", "peers", "--target-dir"]);
    cargo
        .arg(&target)
        .current_dir(root)
        .env("RUSTFLAGS", if native { "-C target-cpu=native" } else { "" });
    assert!(cargo.status().is_ok_and(|status| status.success()), "the peers did not build");

    pin_to_one_core();
    harness::remote_cases(Command::new(program).arg(suite))
}

/// Child processes inherit this, so all implementations share one core and its neighbours' noise.
fn pin_to_one_core() {
    if let Some(&core) = core_affinity::get_core_ids().unwrap_or_default().last() {
        core_affinity::set_for_current(core);
    }
}

fn main() -> ExitCode {
    let (mut suites, mut native, mut chart) = (Vec::new(), false, None);
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--native" => native = true,
            "--chart" if let Some(path) = arguments.next() => chart = Some(path),
            "mlkem" | "paper" | "kernels" => suites.push(argument),
            _ => {
                eprintln!("{USAGE}");
                return ExitCode::from(2);
            }
        }
    }
    if suites.is_empty() {
        suites.push("mlkem".to_owned());
    }

    let backend = kemkit::backend().unwrap();
    let flags = if native { "fat LTO and target-cpu=native" } else { "fat LTO" };
    println!("kemkit: {backend} back end, default release profile. Peers: {flags}.\n");
    for suite in suites {
        match suite.as_str() {
            "mlkem" => {
                let peers =
                    peer_cases(if backend == "portable" { "portable" } else { "mlkem" }, native);
                let results = Results::measure(
                    peers.into_iter().chain(mlkem::cases()).chain(floor::cases()),
                    301,
                );
                let comparisons = mlkem::report(&results);
                if let Some(path) = &chart {
                    std::fs::write(path, chart::draw(&comparisons)).unwrap();
                }
            }
            "paper" => paper::report(&Results::measure(paper::cases(), 101)),
            _ => Results::measure(kernels::cases(), 501).print_rows(),
        }
    }
    ExitCode::SUCCESS
}
