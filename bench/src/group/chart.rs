//! The paper's figure 10, as a line chart in SVG.

/// An update's bytes in a binary tree, and with the best arity for this many members.
pub struct Point {
    pub members: usize,
    pub binary: usize,
    pub arity: usize,
    pub wide: usize,
}

const PANEL: usize = 390;
const LEFT: f64 = 50.0;
const WIDTH: f64 = 290.0;
const BOTTOM: f64 = 290.0;
const HEIGHT: f64 = 220.0;

fn panel(name: &str, points: &[Point]) -> String {
    let last = &points[points.len() - 1];
    let x = |members: usize| {
        LEFT + WIDTH * f64::from(members.ilog2() - 1) / f64::from(last.members.ilog2() - 1)
    };
    let y = |bytes: usize| BOTTOM - HEIGHT * bytes as f64 / last.binary as f64;
    let text = |x: f64, y: f64, anchor: &str, colour: &str, text: &dyn std::fmt::Display| {
        format!(
            "<text x='{x:.1}' y='{y:.1}' text-anchor='{anchor}' fill='{colour}'>{text}</text>\n"
        )
    };

    let mut svg = text(LEFT, 56.0, "start", "black", &name);
    let tick = if last.binary > 100_000 { 50_000 } else { 5_000 };
    for bytes in (0..=last.binary).step_by(tick) {
        svg += &format!("<path d='M{LEFT} {:.1}h{WIDTH}' stroke='#e3e6ea'/>", y(bytes));
        svg += &text(LEFT - 6.0, y(bytes) + 4.0, "end", "black", &(bytes / 1000));
    }
    for members in [2, 8, 64, 512, 4096, last.members] {
        svg += &text(x(members), BOTTOM + 18.0, "middle", "black", &members);
    }
    svg += &text(LEFT + WIDTH / 2.0, BOTTOM + 38.0, "middle", "black", &"members");

    type Bytes = fn(&Point) -> usize;
    let curves: [(_, _, Bytes); 2] = [
        ("binary tree", "#6b7480", |point| point.binary),
        ("best arity", "#1b6ca8", |point| point.wide),
    ];
    for (index, (label, colour, bytes)) in curves.into_iter().enumerate() {
        let line =
            points.iter().map(|point| format!("{:.1},{:.1}", x(point.members), y(bytes(point))));
        let line = Vec::from_iter(line).join(" ");
        svg += &format!(
            "<polyline points='{line}' fill='none' stroke='{colour}' stroke-width='2'/>\n"
        );
        let end = format!("{:.1}", bytes(last) as f64 / 1e3);
        svg += &text(LEFT + WIDTH + 5.0, y(bytes(last)) + 4.0, "start", colour, &end);
        svg += &text(LEFT + 8.0, 92.0 + 16.0 * index as f64, "start", colour, &label);
    }
    svg
}

pub fn draw(curves: &[(&str, Vec<Point>)]) -> String {
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{}' height='340' font-family='sans-serif' font-size='13'>\n\
         <rect width='100%' height='100%' fill='white'/>\n\
         <text x='12' y='24' font-weight='bold'>Kilobytes of keys and ciphertexts in an update of a full tree</text>\n",
        PANEL * curves.len()
    );
    for (index, (name, points)) in curves.iter().enumerate() {
        svg +=
            &format!("<g transform='translate({})'>\n{}</g>\n", PANEL * index, panel(name, points));
    }
    svg + "</svg>\n"
}
