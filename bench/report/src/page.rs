//! The page: one HTML file, with its style and its charts inside, and no script.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::model::{Basis, Cell, Paper, Table, Verdict};
use crate::unit::Unit;

const TITLE: &str = "kemkit beside the papers";

pub fn render(papers: &[Paper]) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (TITLE) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { (TITLE) }
                p {
                    "Each table has the paper's numbers in grey, and ours beside them. The machines and \
                    the code differ, so compare the claims, and not the times. Our numbers are measured, \
                    except those marked " sup { "c" } " (computed) or " sup { "m" }
                    " (measured over a modelled link). A paper's ratios are worked out from its own \
                    numbers, so a last digit may differ from the one that it prints."
                }
                p { (Verdict::RULE) }
                (overview(papers))
                @for paper in papers {
                    h2 id=(paper.id) { (paper.title) }
                    p { (paper.authors) ". " (paper.platform) }
                    @for table in &paper.tables { (section(table)) }
                }
            }
        }
    };
    page.into_string()
}

fn class(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Held => "held",
        Verdict::Smaller => "smaller",
        Verdict::Failed => "failed",
    }
}

fn overview(papers: &[Paper]) -> Markup {
    html! {
        div.scroll { table.overview {
            tr { th { "Table" } th { "Claim" } th { "The paper" } th { "kemkit" } th { "Verdict" } }
            @for paper in papers {
                tr { th.title colspan="5" { a href={ "#" (paper.id) } { (paper.title) } } }
                @for table in &paper.tables {
                    @for (index, summary) in table.summaries().iter().enumerate() {
                        tr {
                            td { @if index == 0 { a href={ "#" (table.id) } { (table.title) } } }
                            td { (summary.claim) }
                            td.paper { (summary.paper) }
                            td { (summary.ours) }
                            td class=(class(summary.worst)) { (summary.verdicts) }
                        }
                    }
                }
            }
        } }
    }
}

fn section(table: &Table) -> Markup {
    html! {
        section id=(table.id) {
            h3 { (table.title) }
            ul {
                @for summary in table.summaries() {
                    li {
                        b { (summary.claim) ": " }
                        "the paper has " (summary.paper) ", and we have " (summary.ours) ". "
                        span class=(class(summary.worst)) { (summary.verdicts) }
                    }
                }
            }
            // The chart's library has escaped the text in it.
            @if let Some(chart) = &table.chart {
                figure role="img" aria-label=(chart.title) { (PreEscaped(chart.svg())) }
            }
            div.scroll { (numbers(table)) }
            ul.notes { @for note in &table.notes { li { (note) } } }
            p.run {
                code { "papers " (table.id) } " took " (format!("{:.1}", table.run.seconds)) " s on "
                (table.run.machine) ", and ended at " (table.run.finished) "."
            }
        }
    }
}

/// A column is split into the paper's number, ours and the verdict, where any of its cells has them.
struct Column<'a> {
    first: &'a Cell,
    has_paper: bool,
    has_verdict: bool,
}

fn numbers(table: &Table) -> Markup {
    let columns = Vec::from_iter(table.columns().into_iter().map(|first| Column {
        first,
        has_paper: table.cells(&first.column).any(|cell| cell.paper.is_some()),
        has_verdict: table.cells(&first.column).any(|cell| cell.verdict.is_some()),
    }));
    html! {
        table.numbers {
            thead {
                tr {
                    td rowspan="2" {}
                    @for column in &columns {
                        @let span = 1 + u8::from(column.has_paper) + u8::from(column.has_verdict);
                        th.first colspan=(span) { (column.first.column) }
                    }
                }
                tr { @for column in &columns { (units(column)) } }
            }
            @for row in &table.rows {
                tr {
                    th { (row.label) }
                    @for column in &columns { (cells(column, row.cell(&column.first.column))) }
                }
            }
        }
    }
}

fn units(column: &Column) -> Markup {
    let (paper, ours) = match &column.first.unit {
        Unit::Plain { paper, ours } => (&paper[..], &ours[..]),
        Unit::Factor | Unit::Change => ("", ""),
    };
    html! {
        @if column.has_paper { th.first.paper { "paper" br; small { (paper) } } }
        th.first[!column.has_paper] { "ours" br; small { (ours) } }
        @if column.has_verdict { td {} }
    }
}

fn cells(column: &Column, cell: Option<&Cell>) -> Markup {
    let show =
        |value: fn(&Cell) -> Option<f64>| Some(column.first.unit.show(cell.and_then(value)?));
    html! {
        @if column.has_paper { td.first.paper { (show(|cell| cell.paper).unwrap_or_default()) } }
        td.first[!column.has_paper] {
            @if let (Some(ours), Some(cell)) = (show(|cell| cell.ours), cell) {
                (ours)
                @match cell.basis {
                    Basis::Measured => {}
                    Basis::Computed => { sup title="computed" { "c" } }
                    Basis::Modelled => { sup title="measured over a modelled link" { "m" } }
                }
            }
        }
        @if let Some(verdict) = cell.and_then(|cell| cell.verdict) {
            td class=(class(verdict)) { (verdict) }
        } @else if column.has_verdict {
            td {}
        }
    }
}
