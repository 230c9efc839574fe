//! Reproduces the measured tables and figures of the four papers, as one page beside its JSON.

mod cached_tls;
mod etm;
mod exchange;
mod kemtls;
mod link;
mod mceliece;
mod mkem;
mod source;
mod xwing;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Instant, SystemTime};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use clap::builder::{PossibleValue, PossibleValuesParser};
use report::{Paper, Run, Table};
use sysinfo::{CpuRefreshKind, RefreshKind, System};

use source::{Experiment, Progress, Source};

const SOURCES: [Source; 5] =
    [etm::SOURCE, mceliece::SOURCE, xwing::SOURCE, mkem::SOURCE, kemtls::SOURCE];
const BENCH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// Reproduces the measured tables and figures of the four papers.
///
/// It writes papers.html and papers.json. Tables that an earlier run left in that JSON stay until they
/// are measured again.
#[derive(Parser)]
struct Arguments {
    /// Measure only these papers or tables
    #[arg(value_name = "NAME", value_parser = names())]
    only: Vec<String>,
    /// The folder for the page and its JSON [default: bench/target/papers]
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// Measure nothing, and draw the page from the JSON
    #[arg(long, conflicts_with = "only")]
    redraw: bool,
    /// Also rewrite the claims in docs/papers.md, and its charts
    #[arg(long)]
    docs: bool,
    /// Serve the cases that need a process of their own, since its back end is chosen once
    #[arg(long, hide = true)]
    serve_portable: bool,
}

fn names() -> PossibleValuesParser {
    PossibleValuesParser::new(SOURCES.iter().flat_map(|source| {
        let tables = source.experiments.iter().map(|it| PossibleValue::new(it.id).help(it.title));
        [PossibleValue::new(source.id).help(source.title)].into_iter().chain(tables)
    }))
}

fn machine() -> Result<String> {
    let system =
        System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
    let processor = system.cpus().first().map_or(std::env::consts::ARCH, |cpu| cpu.brand());
    Ok(format!("{processor}, with the {} back end", kemkit::backend()?))
}

fn measure(experiment: &Experiment, progress: &Progress) -> Result<Table> {
    let (machine, start) = (machine()?, Instant::now());
    let table = (experiment.measure)(progress);
    let finished = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
    let run = Run { machine, finished, seconds: start.elapsed().as_secs_f64() };
    Ok(Table { id: experiment.id.into(), title: experiment.title.into(), run, ..table })
}

/// Files the tables under their papers, in the papers' order. Of two with one name, the later counts.
fn arrange(tables: &[Table]) -> Vec<Paper> {
    let latest =
        |experiment: &Experiment| tables.iter().rfind(|table| table.id == experiment.id).cloned();
    let papers = SOURCES.iter().map(|source| Paper {
        id: source.id.into(),
        title: source.title.into(),
        authors: source.authors.into(),
        platform: source.platform.into(),
        tables: source.experiments.iter().filter_map(latest).collect(),
    });
    papers.filter(|paper| !paper.tables.is_empty()).collect()
}

fn read_tables(path: &Path) -> Result<Vec<Table>> {
    let json = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        json => json.with_context(|| format!("cannot read {}", path.display()))?,
    };
    let papers: Vec<Paper> = serde_json::from_slice(&json).with_context(|| {
        format!(
            "{} is not a report; remove it, or choose another folder with --out",
            path.display()
        )
    })?;
    Ok(papers.into_iter().flat_map(|paper| paper.tables).collect())
}

fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    fs::write(path, contents).with_context(|| format!("cannot write {}", path.display()))
}

/// Rewrites each paper's claims, and the charts that the page shows.
fn write_docs(papers: &[Paper], docs: &Path) -> Result<()> {
    let path = docs.join("papers.md");
    let mut page =
        fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
    for paper in papers {
        page = report::manual::with_claims(&page, paper).with_context(|| {
            format!("{} has no place for the claims of {}", path.display(), paper.id)
        })?;
        for table in &paper.tables {
            let name = format!("papers/{}.svg", table.id);
            if let Some(chart) = table.chart.as_ref().filter(|_| page.contains(&name)) {
                write(&docs.join(name), chart.svg())?;
            }
        }
    }
    write(&path, page)
}

fn main() -> Result<()> {
    let Arguments { only, out, redraw, docs, serve_portable } = Arguments::parse();
    ensure!(
        redraw || !cfg!(debug_assertions),
        "a debug build's times mean nothing; run `cargo run --release -p papers`"
    );
    if serve_portable {
        harness::serve(mkem::portable_cases());
        return Ok(());
    }

    let bench = fs::canonicalize(BENCH);
    let bench =
        || bench.as_ref().ok().with_context(|| format!("{BENCH} is gone; build this again"));
    let out = out.map_or_else(|| bench().map(|bench| bench.join("target/papers")), Ok)?;
    let (json, page) = (out.join("papers.json"), out.join("papers.html"));
    let mut tables = read_tables(&json)?;
    if redraw {
        ensure!(
            !tables.is_empty(),
            "nothing to redraw in {}; run without --redraw",
            json.display()
        );
    } else {
        fs::create_dir_all(&out).with_context(|| format!("cannot create {}", out.display()))?;
        let is_named = |id: &str| only.is_empty() || only.iter().any(|name| name == id);
        let chosen = Vec::from_iter(SOURCES.iter().flat_map(|source| {
            source.experiments.iter().filter(|it| is_named(source.id) || is_named(it.id))
        }));
        let progress = Progress::start();
        for (index, experiment) in chosen.iter().enumerate() {
            progress.say(&format!(
                "{}/{} {}. {}",
                index + 1,
                chosen.len(),
                experiment.id,
                experiment.title
            ));
            tables.push(measure(experiment, &progress)?);
            // An interrupted run keeps the tables that it has finished.
            write(&json, serde_json::to_vec_pretty(&arrange(&tables))?)?;
        }
        progress.say("done");
    }

    let papers = arrange(&tables);
    write(&page, report::page::render(&papers))?;
    println!("{}\n{}", page.display(), json.display());
    if docs {
        let count: usize = SOURCES.iter().map(|source| source.experiments.len()).sum();
        let is_whole = papers.iter().map(|paper| paper.tables.len()).sum::<usize>() == count;
        ensure!(
            is_whole,
            "--docs needs every table, and {} lacks some; run them all",
            json.display()
        );
        write_docs(&papers, &bench()?.with_file_name("docs"))?;
    }
    Ok(())
}
