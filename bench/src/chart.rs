//! ML-KEM-768 beside the fastest peer, as a bar chart in SVG.

use crate::results::Comparison;

const LEFT: f64 = 140.0;
const LONGEST: f64 = 400.0;
const ROW: usize = 44;

pub fn draw(comparisons: &[Comparison]) -> String {
    let is_shown =
        |row: &&Comparison| row.scheme == "ML-KEM-768" && row.operation != "EtM exchange";
    let rows: Vec<_> = comparisons.iter().filter(is_shown).collect();
    let scale = LONGEST / rows.iter().map(|row| row.theirs.max(row.ours)).fold(0.0, f64::max);

    let height = 50 + ROW * rows.len();
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='700' height='{height}' font-family='sans-serif' font-size='13'>\n\
         <rect width='100%' height='100%' fill='white'/>\n\
         <text x='12' y='24' font-weight='bold'>ML-KEM-768: microseconds per operation, beside the fastest peer for each</text>\n"
    );
    for (i, row) in rows.iter().enumerate() {
        let top = 44 + ROW * i;
        svg += &format!("<text x='12' y='{}'>{}</text>\n", top + 21, row.operation);
        let ours = format!("kemkit, {:.1}× as fast", row.ratio());
        for (y, time, colour, name) in
            [(top, row.ours, "#1b6ca8", &ours), (top + 17, row.theirs, "#b8bec6", &row.peer)]
        {
            let width = time * scale;
            svg += &format!(
                "<rect x='{LEFT}' y='{y}' width='{width:.1}' height='15' fill='{colour}'/>\
                 <text x='{:.1}' y='{}'>{:.1} {name}</text>\n",
                LEFT + width + 6.0,
                y + 12,
                time / 1e3,
            );
        }
    }
    svg + "</svg>\n"
}
