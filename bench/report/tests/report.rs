//! The verdicts, and what the page, the charts and the manual make of a table.

use report::Unit::{Change, Factor};
use report::Verdict::{Failed, Held, Smaller};
use report::{Basis, Chart, Panel, Paper, Row, Series, Shape, Table, Unit, manual, page};

fn paper(label: &str) -> Paper {
    let rows = [
        Row::new("baseline").value("Time", ["cycles", "µs"], 121_185.0, 3.7),
        Row::new(label).claim("Saving", Change, 4.0, 5.0),
        Row::new("weaker").claim("Saving", Change, 2.0, 1.25).basis(Basis::Computed),
        Row::new("ours alone").claim("Saving", Change, None, 0.5),
        Row::new("theirs alone").claim("Saving", Change, 100.0, None),
    ];
    let table = Table::new(rows, &[label]).with_bars(label, &["Saving"], |_| true);
    let table = Table { id: "p-1".into(), title: "Table 1".into(), ..table };
    Paper { id: "p".into(), tables: vec![table], ..Paper::default() }
}

#[test]
fn a_verdict_follows_the_measurement() {
    for (unit, paper, ours, verdict) in [
        (Factor, 21.0, 70.0, Held),
        (Factor, 21.0, 19.1, Held),
        (Factor, 21.0, 18.9, Smaller),
        (Factor, 21.0, 1.0, Failed),
        (Factor, 2.0, f64::NAN, Failed),
        // A small gain must be seen.
        (Factor, 1.08, 1.065, Held),
        (Factor, 1.08, 1.04, Smaller),
        (Factor, 1.08, 1.01, Failed),
        // A saving of 80% holds down to 72%.
        (Change, 5.0, 1.0 / 0.27, Held),
        (Change, 5.0, 1.0 / 0.29, Smaller),
        // A claimed cost holds unless ours is higher.
        (Change, 1.0 / 1.05, 1.0 / 1.06, Held),
        (Change, 1.0 / 1.05, 1.2, Held),
        (Change, 1.0 / 1.05, 1.0 / 1.08, Failed),
    ] {
        let row = Row::new("").claim("", unit, paper, ours);
        assert_eq!(row.cells[0].verdict, Some(verdict), "{ours} against {paper}");
    }
}

#[test]
fn the_manual_gets_the_rows_that_have_both_numbers() {
    let old = "a\n<!-- claims: p -->\nstale\n<!-- end -->\nb\n<!-- claims: q -->\n<!-- end -->";
    let new = manual::with_claims(old, &paper("stronger")).unwrap();
    let row = "| Table 1 (`p-1`) | Saving | −75.0% to −50.0% | −80.0% to −20.0% (some computed) \
        | held in 1, smaller in 1 |\n\n<!-- end -->\nb\n<!-- claims: q -->\n<!-- end -->";
    assert!(new.starts_with("a\n") && new.ends_with(row) && !new.contains("stale"), "{new}");
    assert_eq!(manual::with_claims(&new, &paper("stronger")), Some(new));
    assert_eq!(manual::with_claims("<!-- claims: p -->", &paper("")), None);
}

#[test]
fn the_page_escapes_text_and_marks_what_is_computed() {
    let page = page::render(&[paper("<script>&")]);
    assert!(!page.contains("<script") && page.contains("&lt;script&gt;&amp;"));
    assert!(page.contains("121,185") && page.contains("3.70"));
    assert!(page.contains(r#"−20.0%<sup title="computed">"#));
}

#[test]
fn a_chart_shows_the_rows_that_we_measured() {
    let mut chart = paper("stronger").tables.remove(0).chart.unwrap();
    assert_eq!(chart.labels, ["stronger", "weaker (computed)", "ours alone"]);
    assert!(["−75.0%", "−80.0%", "+100.0%"].iter().all(|value| chart.svg().contains(value)));
    chart.shape = Shape::Lines { axis: "members".into() };
    assert!(chart.svg().contains("members") && !chart.svg().contains("NaN"));
}

#[test]
fn a_logarithmic_chart_has_powers_of_ten_and_three_series() {
    let series = [("low", 9.0), ("middle", 70.0), ("high", 4321.0)]
        .map(|(name, last)| Series { name: name.into(), values: vec![Some(2.0), Some(last)] });
    let panel = Panel { title: "".into(), unit: Unit::plain("kB", "kB"), series: series.into() };
    let (shape, labels) = (Shape::LogLines { axis: "".into() }, vec!["a".into(), "b".into()]);
    let svg = Chart { title: "".into(), shape, labels, panels: vec![panel] }.svg();
    let texts = Vec::from_iter(svg.lines().filter(|line| !line.is_empty() && !line.contains('<')));
    assert_eq!(texts, ["low", "middle", "high", "1", "10", "100", "1000", "b", "4,321", "70", "9"]);
}

#[test]
fn the_json_redraws_the_same_page() {
    let papers = [paper("stronger")];
    let read: Vec<Paper> = serde_json::from_str(&serde_json::to_string(&papers).unwrap()).unwrap();
    assert_eq!(page::render(&read), page::render(&papers));
}
