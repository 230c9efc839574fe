//! `kemkit encrypt` and `decrypt` as whole processes, beside Go's age. It needs GNU time, and age 1.3
//! or later in `$AGE` or on the PATH. It builds the command, unless `$KEMKIT` names one.

use std::fs;
use std::path::PathBuf;

use harness::{Case, Suite, time};
use kemkit::any::DecapsulationKey;
use kemkit::keyfile;

use crate::results::{OURS, Results, print_table};
use crate::site::{Site, succeed};

const HYBRID: &str = "mKEM-768-X25519";

fn go_age() -> PathBuf {
    std::env::var_os("AGE").unwrap_or("age".into()).into()
}

/// A site with the file `plain`.
fn site() -> Site {
    let site = Site::new();
    fs::write(site.path("plain"), [7; 1000]).unwrap();
    site
}

/// Writes a list of recipients `name`, and the identity of the last one as `name.key`.
fn team(site: &Site, name: &str, algorithm: &str, count: usize) {
    let mut list = String::new();
    for number in 1..=count {
        let key = DecapsulationKey::generate(algorithm.parse().unwrap()).unwrap();
        list += &match algorithm {
            HYBRID => keyfile::write_public(&key.encapsulation_key()).unwrap(),
            _ => kemkit_age::encode_recipient(&key.encapsulation_key()).unwrap() + "\n",
        };
        if number == count {
            let identity = kemkit_age::encode_identity(&key).unwrap();
            fs::write(site.path(&format!("{name}.key")), identity).unwrap();
        }
    }
    fs::write(site.path(name), list).unwrap();
}

pub fn run() {
    let site = site();
    against_go(&site);

    let rows = [1000, 10_000, 100_000].map(|count| {
        team(&site, "team", HYBRID, count);
        let encrypt = site.cost(&site.kemkit, "encrypt -R team -o sealed --force plain");
        let decrypt = site.cost(&site.kemkit, "decrypt -i team.key sealed");
        let size = fs::metadata(site.path("sealed")).unwrap().len();
        [[count.to_string(), size.to_string()], encrypt, decrypt].concat()
    });
    print_table("Recipients | File, bytes | Encrypt s | MB | Decrypt s | MB", rows);
}

/// A gigabyte for one X-Wing key. Both programs get the same files, from the page cache.
pub fn bulk() {
    let site = site();
    team(&site, "team", "X-Wing", 1);
    let inputs =
        r#"head -c 1000000000 /dev/urandom > long && "$0" -R team -o long.age long && sync"#;
    succeed(&mut site.script(&go_age(), inputs));

    let programs = [(OURS, &site.kemkit, ""), ("age", &go_age(), "--")];
    let jobs = [("encrypt", "-R team", "long"), ("decrypt", "-i team.key", "long.age")];
    let ways = [
        ("a file to nowhere", "COMMAND INPUT", 7),
        ("a pipe to nowhere", "cat INPUT | COMMAND", 5),
        // kemkit syncs its file, and Go's age does not.
        ("a file to the disk, synced", "COMMAND -o out INPUT && sync out", 3),
    ];
    let mut rows = Vec::new();
    for (way, template, turns) in ways {
        for (operation, keys, input) in jobs {
            let mut cases = Vec::new();
            for (implementation, program, dashes) in programs {
                let command = format!(r#""$0" {dashes}{operation} {keys}"#);
                let script = template.replace("COMMAND", &command).replace("INPUT", input);
                let (mut script, output) = (site.script(program, &script), site.path("out"));
                let mut suite = Suite { cases: &mut cases, scheme: way, implementation };
                suite.custom(operation, "", move || {
                    let _ = fs::remove_file(&output);
                    time([()], |()| succeed(&mut script))
                });
            }
            let times = Results::measure(cases, turns).compare(way, operation, &[operation]);
            let [ours, theirs] =
                [times.ours, times.theirs].map(|time| format!("{:.2}", time / 1e9));
            let ratio = format!("**{:.2}×**", times.ratio());
            rows.push(vec![format!("{operation} {way}, s"), ours, theirs, ratio]);
        }
    }
    for (operation, keys, input) in jobs {
        let [[_, ours], [_, theirs]] = programs.map(|(_, program, dashes)| {
            site.cost(program, &format!("{dashes}{operation} {keys} {input}"))
        });
        rows.push(vec![format!("{operation}, peak MB"), ours, theirs, String::new()]);
    }
    print_table("1 GB | kemkit | Go's age | Ratio", rows);
}

fn against_go(site: &Site) {
    team(site, "ours", HYBRID, 1000);
    team(site, "go", "X-Wing", 1000);
    let mut cases = Vec::<Case>::new();
    let mut sizes = Vec::new();
    for (implementation, program, team, [encrypt, decrypt]) in [
        (OURS, &site.kemkit, "ours", ["encrypt", "decrypt"]),
        ("age", &go_age(), "go", ["--encrypt", "--decrypt"]),
    ] {
        succeed(&mut site.command(program, &format!("{encrypt} -R {team} -o {team}.age plain")));
        sizes.push(fs::metadata(site.path(&format!("{team}.age"))).unwrap().len());
        let mut suite = Suite { cases: &mut cases, scheme: "1,000 recipients", implementation };
        for (operation, arguments) in [
            ("encrypt", format!("{encrypt} -R {team} plain")),
            ("decrypt", format!("{decrypt} -i {team}.key {team}.age")),
        ] {
            let mut command = site.command(program, &arguments);
            suite.custom(operation, "", move || time([()], |()| succeed(&mut command)));
        }
    }
    let results = Results::measure(cases, 15);
    let mut rows = Vec::from(["encrypt", "decrypt"].map(|operation| {
        let times = results.compare("1,000 recipients", operation, &[operation]);
        let [ours, theirs] = [times.ours, times.theirs].map(|time| format!("{:.1}", time / 1e6));
        vec![format!("{operation}, ms"), ours, theirs, format!("**{:.1}×**", times.ratio())]
    }));
    let ratio = format!("**{:.1}×**", sizes[1] as f64 / sizes[0] as f64);
    rows.push(vec!["file, bytes".to_owned(), sizes[0].to_string(), sizes[1].to_string(), ratio]);
    print_table("1,000 recipients, 1,000 bytes | kemkit | Go's age | Ratio", rows);
}
