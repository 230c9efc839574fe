//! The report's data, which is also its JSON, and the rule that gives a verdict.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::chart::{Chart, Panel, Series, Shape};
use crate::unit::Unit;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Paper {
    pub id: String,
    pub title: String,
    pub authors: String,
    /// The code and the machine that the paper measured.
    pub platform: String,
    pub tables: Vec<Table>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub id: String,
    pub title: String,
    pub run: Run,
    /// How ours was measured, and where that differs from the paper.
    pub notes: Vec<String>,
    pub rows: Vec<Row>,
    pub chart: Option<Chart>,
}

/// Where and when a table was measured. A report may gather the tables of several runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub machine: String,
    pub finished: String,
    pub seconds: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub label: String,
    pub cells: Vec<Cell>,
}

/// The paper's number beside ours. Either may be missing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    pub column: String,
    pub unit: Unit,
    pub paper: Option<f64>,
    pub ours: Option<f64>,
    pub basis: Basis,
    pub verdict: Option<Verdict>,
}

/// How our number came about.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Basis {
    Measured,
    /// From lengths, a formula or other measurements.
    Computed,
    /// Measured, but over a modelled network.
    Modelled,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Verdict {
    Held,
    Smaller,
    Failed,
}

impl Verdict {
    pub const RULE: &str = "A claim is a change in cost, or a factor gained. It held if ours is better than \
        the paper's, or falls short by at most a tenth of the paper's effect or 2 percentage points, \
        whichever is more. It is smaller if we fall shorter, but still gain more than 2%. Otherwise it did \
        not hold.";

    /// Judges by the effects, which are 0 where nothing changes and negative where the cost grows.
    fn of(paper: f64, ours: f64) -> Self {
        const NOISE: f64 = 0.02;
        if ours >= paper - (paper.abs() / 10.0).max(NOISE) {
            Self::Held
        } else if ours > NOISE {
            Self::Smaller
        } else {
            Self::Failed
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Held => "held",
            Self::Smaller => "smaller",
            Self::Failed => "did not hold",
        })
    }
}

impl Row {
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), cells: Vec::new() }
    }

    /// Adds a quantity, in the paper's unit and ours.
    pub fn value(
        mut self,
        column: &str,
        [paper_unit, our_unit]: [&str; 2],
        paper: impl Into<Option<f64>>,
        ours: impl Into<Option<f64>>,
    ) -> Self {
        self.cells.push(Cell {
            column: column.into(),
            unit: Unit::plain(paper_unit, our_unit),
            paper: paper.into(),
            ours: ours.into(),
            basis: Basis::Measured,
            verdict: None,
        });
        self
    }

    /// Adds the paper's gain and ours, which are shown in `unit`.
    pub fn claim(
        mut self,
        column: &str,
        unit: Unit,
        paper: impl Into<Option<f64>>,
        ours: impl Into<Option<f64>>,
    ) -> Self {
        let (paper, ours) = (paper.into(), ours.into());
        self.cells.push(Cell {
            column: column.into(),
            paper: paper.map(|gain| unit.of_gain(gain)),
            ours: ours.map(|gain| unit.of_gain(gain)),
            verdict: paper
                .zip(ours)
                .map(|(paper, ours)| Verdict::of(unit.effect(paper), unit.effect(ours))),
            unit,
            basis: Basis::Measured,
        });
        self
    }

    /// Says how our number in the last cell came about.
    pub fn basis(mut self, basis: Basis) -> Self {
        self.cells.last_mut().expect("a basis follows a cell").basis = basis;
        self
    }

    pub fn cell(&self, column: &str) -> Option<&Cell> {
        self.cells.iter().find(|cell| cell.column == column)
    }
}

/// One claim, over the rows that have both the paper's number and ours.
#[derive(Debug, PartialEq)]
pub struct Summary<'a> {
    pub claim: &'a str,
    pub paper: String,
    pub ours: String,
    /// The worst of the verdicts, and all of them in words.
    pub worst: Verdict,
    pub verdicts: String,
}

impl Table {
    pub fn new(rows: impl IntoIterator<Item = Row>, notes: &[&str]) -> Self {
        let notes = notes.iter().map(ToString::to_string).collect();
        Self { rows: rows.into_iter().collect(), notes, ..Self::default() }
    }

    /// The first cell of each column: the quantities, and then the claims.
    pub fn columns(&self) -> Vec<&Cell> {
        let mut columns = Vec::<&Cell>::new();
        for cell in self.rows.iter().flat_map(|row| &row.cells) {
            if columns.iter().all(|first| first.column != cell.column) {
                columns.push(cell);
            }
        }
        columns.sort_by_key(|first| !matches!(first.unit, Unit::Plain { .. }));
        columns
    }

    pub fn cells<'a>(&'a self, column: &'a str) -> impl Iterator<Item = &'a Cell> + Clone {
        self.rows.iter().filter_map(move |row| row.cell(column))
    }

    /// Adds bars for the paper's numbers and ours in `columns`, for those of the chosen rows that
    /// have one of ours.
    pub fn with_bars(self, title: &str, columns: &[&str], is_chosen: fn(&str) -> bool) -> Self {
        let has_ours =
            |row: &Row| columns.iter().any(|&c| row.cell(c).and_then(|c| c.ours).is_some());
        let rows =
            Vec::from_iter(self.rows.iter().filter(|row| is_chosen(&row.label) && has_ours(row)));
        let panels = columns.iter().map(|&column| {
            let series = |name: &str, value: fn(&Cell) -> Option<f64>| Series {
                name: name.into(),
                values: rows.iter().map(|row| row.cell(column).and_then(value)).collect(),
            };
            Panel {
                title: column.into(),
                unit: self.cells(column).next().expect("no such column").unit.clone(),
                series: vec![
                    series("the paper", |cell| cell.paper),
                    series("kemkit", |cell| cell.ours),
                ],
            }
        });
        let is_computed =
            |cell: &Cell| cell.basis == Basis::Computed && columns.contains(&&cell.column[..]);
        let label = |row: &&Row| {
            let suffix = if row.cells.iter().any(is_computed) { " (computed)" } else { "" };
            [&row.label, suffix].concat()
        };
        let labels = rows.iter().map(label).collect();
        let chart =
            Chart { title: title.into(), shape: Shape::Bars, labels, panels: panels.collect() };
        Self { chart: Some(chart), ..self }
    }

    pub fn summaries(&self) -> Vec<Summary<'_>> {
        self.columns().into_iter().filter_map(|first| self.summary(first)).collect()
    }

    fn summary<'a>(&'a self, Cell { column, unit, .. }: &'a Cell) -> Option<Summary<'a>> {
        let judged = self.cells(column).filter(|cell| cell.verdict.is_some());
        let range = |value: fn(&Cell) -> Option<f64>| {
            let values = judged.clone().filter_map(value);
            let low = unit.show(values.clone().reduce(f64::min)?);
            let high = unit.show(values.reduce(f64::max)?);
            Some(if low == high { low } else { format!("{low} to {high}") })
        };
        let count = |verdict| judged.clone().filter(|cell| cell.verdict == Some(verdict)).count();
        let all = [Verdict::Held, Verdict::Smaller, Verdict::Failed];
        let found = Vec::from_iter(all.into_iter().filter(|&verdict| count(verdict) > 0));
        let words = found.iter().map(|&verdict| match found.len() {
            1 => verdict.to_string(),
            _ => format!("{verdict} in {}", count(verdict)),
        });

        let mut ours = range(|cell| cell.ours)?;
        for (basis, label) in [(Basis::Computed, "computed"), (Basis::Modelled, "modelled link")] {
            if judged.clone().any(|cell| cell.basis == basis) {
                let is_all = judged.clone().all(|cell| cell.basis == basis);
                ours += &format!(" ({}{label})", if is_all { "" } else { "some " });
            }
        }
        Some(Summary {
            claim: column,
            paper: range(|cell| cell.paper)?,
            ours,
            worst: *found.last()?,
            verdicts: Vec::from_iter(words).join(", "),
        })
    }
}
