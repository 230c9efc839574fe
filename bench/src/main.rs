//! Times kemkit beside its peers, and prints Markdown tables.

mod age;
mod chart;
mod csidh;
mod floor;
mod frodo;
mod kernels;
mod lists;
mod mceliece;
mod mlkem;
mod round3;
mod site;
mod xwing;

use std::path::Path;
use std::process::{Command, ExitCode};

use bench::results::{self, Results};
use bench::{group, kemtls, mkem};
use harness::Case;

const USAGE: &str = "usage: bench [SUITE]... [--cold] [--native] [--chart FILE]

  mlkem      ML-KEM and ML-KEM-EtM beside the peers (the default)
  xwing      X-Wing and the hybrid mKEM, beside the peers and the floor
  mceliece   Classic McEliece and McEliece-EtM beside the peers
  mkem       the multi-recipient KEMs, beside the peers and as the recipients grow
  csidh      mKEM-CSIDH-512 beside highctidh, which python3 must have
  age        files for many recipients, beside Go's age
  age-bulk   a gigabyte, beside Go's age
  frodo      FrodoKEM beside the peers
  round3     Saber and NTRU beside pqcrypto, and mKEM-Saber
  tls        rustls handshakes, with our groups and with its own
  kemtls     KEMTLS beside stock rustls
  lists      a tunnel's allow-lists and revocation lists of up to 100,000 entries
  group      a group's updates beside openmls
  group-times, group-sizes, group-large
             their times up to 32,768 members, their sizes in worn trees, and a group of 50,000
  group-parts, group-messages
             the size of one member's part of an update; the time to cut one, to seal and to open
  kernels    each kernel on each back end

  --cold     time single calls, each after the core has been idle for 2 ms
  --native   build the peers, but not kemkit, with -C target-cpu=native
  --chart    draw the mlkem or the group-parts suite as SVG

With KEMKIT_BACKEND=portable, the peer is libcrux's portable code.
For the papers' tables, run `cargo run --release -p papers`.";

/// Builds a program with the peers' flags, and starts it on one suite.
fn peer_cases(package: &str, suite: &str, native: bool) -> Vec<Case> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let target = root.join("target").join(if native { "native" } else { "generic" });
    let program = target.join("peers").join(package);
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--quiet", "--package", package, "--profile", "peers", "--target-dir"]);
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
            "--cold" => harness::set_cold(true),
            "--native" => native = true,
            "--chart" if let Some(path) = arguments.next() => chart = Some(path),
            "mlkem" | "xwing" | "mceliece" | "frodo" | "mkem" | "age" | "age-bulk" | "tls"
            | "kemtls" | "group" | "group-times" | "group-sizes" | "group-large"
            | "group-parts" | "group-messages" | "round3" | "lists" | "kernels" | "csidh" => {
                suites.push(argument)
            }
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
    let save_chart = |svg: String| {
        if let Some(path) = &chart {
            std::fs::write(path, svg).unwrap();
        }
    };
    for suite in suites {
        match suite.as_str() {
            "mlkem" => {
                let peers = peer_cases(
                    "peers",
                    if backend == "portable" { "portable" } else { "mlkem" },
                    native,
                );
                let results = Results::measure(
                    peers.into_iter().chain(mlkem::cases()).chain(floor::cases()),
                    301,
                );
                let comparisons = mlkem::report(&results);
                save_chart(chart::draw(&comparisons));
            }
            "xwing" => xwing::run(peer_cases("peers", "xwing", native)),
            "mceliece" => mceliece::run(peer_cases("mceliece-peers", "", native)),
            "mkem" => mkem::run(peer_cases("peers", "mlkem", native)),
            "lists" => lists::run(),
            "csidh" => {
                pin_to_one_core();
                csidh::run();
            }
            "age" => age::run(),
            "age-bulk" => age::bulk(),
            "frodo" => frodo::run(peer_cases("frodo-peers", "", native)),
            "round3" => round3::run(peer_cases("round3-peers", "", native)),
            "tls" => {
                // Both sides of this comparison are in one program, so neither is built native.
                let results = Results::measure(peer_cases("tls", "groups", false), 301);
                let rows = [
                    "X25519MLKEM768",
                    "MLKEM768",
                    "MLKEM1024",
                    "X25519MLKEM_ETM768",
                    "MLKEM_ETM768",
                ]
                .map(|group| results.compare(group, "handshake", &["handshake"]).cells());
                results::print_table(
                    "Group | Operation | kemkit µs | Peer | Peer µs | Ratio",
                    rows,
                );
            }
            "kemtls" => kemtls::report(&Results::measure(
                peer_cases("tls", "stock", native).into_iter().chain(kemtls::cases()),
                201,
            )),
            "group" => group::beside_openmls(peer_cases("group-peers", "", native)),
            "group-times" => group::by_size(),
            "group-sizes" => group::sizes(),
            "group-large" => group::large(),
            "group-parts" => save_chart(group::parts()),
            "group-messages" => group::messages(),
            _ => Results::measure(kernels::cases(), 501).print_rows(),
        }
    }
    ExitCode::SUCCESS
}
