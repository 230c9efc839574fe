//! Charts, as data and as SVG.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use serde::{Deserialize, Serialize};

use crate::unit::Unit;

/// Panels side by side, which share their labels and their series' names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chart {
    pub title: String,
    pub shape: Shape,
    pub labels: Vec<String>,
    pub panels: Vec<Panel>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    /// A group of horizontal bars for each label.
    Bars,
    /// A line for each series, with the labels along this axis.
    Lines { axis: String },
    /// The same, but all panels share one logarithmic scale.
    LogLines { axis: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Panel {
    pub title: String,
    pub unit: Unit,
    /// What is compared with, in grey, and last what is compared, in blue. Lines may have a third series
    /// between them, in orange.
    pub series: Vec<Series>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Series {
    pub name: String,
    /// One for each label.
    pub values: Vec<Option<f64>>,
}

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), Box<dyn std::error::Error>>;

const WIDTH: u32 = 900;
/// The height of the title and the legend, of a panel's title, of a group of bars, and of the margin below.
const HEADING: u32 = 54;
const CAPTION: u32 = 24;
const GROUP: u32 = 32;
const FOOT: u32 = 22;
const INK: RGBColor = RGBColor(0x1f, 0x26, 0x2e);
const GRID: RGBColor = RGBColor(0xe3, 0xe6, 0xea);
const GREY: RGBColor = RGBColor(0x9a, 0xa3, 0xae);
const ORANGE: RGBColor = RGBColor(0xd9, 0x82, 0x2b);
const BLUE: RGBColor = RGBColor(0x1b, 0x6c, 0xa8);
/// The height of a line of text, which keeps the values at the lines' ends apart.
const LEADING: i32 = 13;

fn text(size: u32, align: HPos) -> TextStyle<'static> {
    ("sans-serif", size).into_font().color(&INK).pos(Pos::new(align, VPos::Center))
}

impl Panel {
    fn values(&self) -> impl Iterator<Item = f64> {
        self.series.iter().flat_map(|series| series.values.iter().flatten().copied())
    }

    fn coloured(&self) -> impl Iterator<Item = (&Series, RGBColor)> {
        let colours =
            if self.series.len() > 2 { vec![GREY, ORANGE, BLUE] } else { vec![GREY, BLUE] };
        self.series.iter().zip(colours)
    }

    /// Draws the bars, each from the value that means no gain, with its value beside it. All of a
    /// chart's panels have one scale.
    fn draw_bars(&self, area: &Area, chart: &Chart) -> Drawn {
        const LABEL: f64 = 54.0;
        let (origin, groups) = (self.unit.origin(), chart.labels.len());
        let values = || chart.panels.iter().flat_map(Panel::values);
        let (low, high) = (values().fold(origin, f64::min), values().fold(origin, f64::max));
        // The values' labels need room on each side that has a bar.
        let sides = [low < origin, high > origin || low == origin].map(f64::from);
        let bars = f64::from(area.dim_in_pixel().0) - 16.0 - LABEL * (sides[0] + sides[1]);
        let room = if high > low { (high - low) * LABEL / bars } else { 1.0 };
        let (across, down) = (low - room * sides[0]..high + room * sides[1], groups as f64..0.0);
        let mut plot = ChartBuilder::on(area)
            .margin_left(8)
            .margin_right(8)
            .build_cartesian_2d(across.clone(), down)?;

        let rule = |y: f64| PathElement::new([(across.start, y), (across.end, y)], GRID);
        plot.draw_series((0..groups).map(|group| rule(group as f64)))?;
        for ((series, colour), offset) in self.coloured().zip([0.11, 0.52]) {
            for (group, value) in series.values.iter().enumerate() {
                let (&Some(value), top) = (value, group as f64 + offset) else { continue };
                let (align, gap) = if value < origin { (HPos::Right, -4) } else { (HPos::Left, 4) };
                let bar = Rectangle::new([(origin, top), (value, top + 0.37)], colour.filled());
                let label = Text::new(self.unit.show(value), (gap, 0), text(14, align));
                plot.plotting_area().draw(&bar)?;
                plot.plotting_area().draw(&(EmptyElement::at((value, top + 0.2)) + label))?;
            }
        }
        plot.draw_series([PathElement::new([(origin, 0.0), (origin, groups as f64)], INK)])?;
        let start = if self.unit == Unit::Factor { "1×" } else { "0" };
        let start = Text::new(start, (0, 9), text(14, HPos::Center));
        plot.plotting_area().draw(&(EmptyElement::at((origin, groups as f64)) + start))?;
        Ok(())
    }

    /// Draws the lines, each with its last value at its end. The scale starts at 0, or a logarithmic one at 1.
    fn draw_lines(&self, area: &Area, chart: &Chart, axis: &str) -> Drawn {
        let (labels, is_log) = (&chart.labels, matches!(chart.shape, Shape::LogLines { .. }));
        let height = |value: f64| if is_log { value.log10() } else { value };
        let on_scale = if is_log { &chart.panels } else { std::slice::from_ref(self) };
        let heights = on_scale.iter().flat_map(Panel::values).map(height);
        let high = heights.fold(f64::MIN_POSITIVE, f64::max);
        let last = labels.len().max(2) - 1;
        let ticks = (0..=last).rev().step_by(3).collect();
        let mut plot = ChartBuilder::on(area)
            .margin_top(8)
            .margin_right(42)
            .x_label_area_size(44)
            .y_label_area_size(40)
            .build_cartesian_2d((0..last).with_key_points(ticks), 0.0..high * 1.05)?;
        plot.configure_mesh()
            .disable_x_mesh()
            .light_line_style(TRANSPARENT)
            .bold_line_style(GRID)
            .label_style(("sans-serif", 14, &INK))
            .x_desc(axis)
            .y_labels(if is_log { high as usize + 2 } else { 7 })
            .x_label_formatter(&|&index| labels.get(index).cloned().unwrap_or_default())
            .y_label_formatter(&|&y| if is_log { 10f64.powf(y).round() } else { y }.to_string())
            .draw()?;
        let mut ends = Vec::new();
        for (series, colour) in self.coloured() {
            let mut points = series.values.iter().enumerate().filter_map(|(x, &y)| Some((x, y?)));
            let line = points.clone().map(|(x, y)| (x, height(y)));
            plot.draw_series(LineSeries::new(line, colour.stroke_width(2)))?;
            ends.extend(points.next_back());
        }
        // From the top down, a value moves lower if it would overlap the one above.
        ends.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut free = 0;
        for (x, value) in ends {
            let end = (x, height(value));
            let (_, y) = plot.backend_coord(&end);
            let label =
                Text::new(self.unit.show(value), (4, free.max(y) - y), text(14, HPos::Left));
            plot.draw_series([EmptyElement::at(end) + label])?;
            free = free.max(y) + LEADING;
        }
        Ok(())
    }
}

impl Chart {
    pub fn svg(&self) -> String {
        let height = match self.shape {
            Shape::Bars => GROUP * self.labels.len() as u32,
            Shape::Lines { .. } | Shape::LogLines { .. } => 280,
        };
        let mut svg = String::new();
        let backend = SVGBackend::with_string(&mut svg, (WIDTH, HEADING + CAPTION + height + FOOT));
        self.draw(backend.into_drawing_area()).expect("drawing into a string cannot fail");
        svg
    }

    fn draw(&self, root: Area) -> Drawn {
        root.fill(&WHITE)?;
        let bold = ("sans-serif", 18, FontStyle::Bold).into_font().color(&INK);
        root.draw_text(&self.title, &bold, (10, 10))?;
        let Some(first) = self.panels.first() else { return Ok(()) };
        let mut x = 10;
        for (series, colour) in first.coloured() {
            root.draw(&Rectangle::new([(x, 35), (x + 18, 46)], colour.filled()))?;
            root.draw_text(&series.name, &text(15, HPos::Left), (x + 24, 41))?;
            x += (32 + 8 * series.name.chars().count() as i32).max(120);
        }

        let mut body = root.margin(HEADING, FOOT, 0, 0);
        if self.shape == Shape::Bars {
            let longest = self.labels.iter().map(|label| label.chars().count()).max();
            let margin = 16 + 8 * longest.unwrap_or(0) as i32;
            for (label, group) in self.labels.iter().zip(0..) {
                let middle = (CAPTION + GROUP * group + GROUP / 2) as i32;
                body.draw_text(label, &text(15, HPos::Right), (margin - 4, middle))?;
            }
            body = body.margin(0, 0, margin, 0);
        }
        for (panel, area) in self.panels.iter().zip(body.split_evenly((1, self.panels.len()))) {
            let middle = area.dim_in_pixel().0 as i32 / 2;
            area.draw_text(&panel.title, &text(16, HPos::Center), (middle, 10))?;
            let area = area.margin(CAPTION, 0, 0, 0);
            match &self.shape {
                Shape::Bars => panel.draw_bars(&area, self)?,
                Shape::Lines { axis } | Shape::LogLines { axis } => {
                    panel.draw_lines(&area, self, axis)?
                }
            }
        }
        Ok(root.present()?)
    }
}
