//! The measured part of the manual's page: the claims of each paper, as a Markdown table.

use crate::model::Paper;

const END: &str = "<!-- end -->";

/// Replaces what lies between `<!-- claims: ID -->` and the next `<!-- end -->`, for this paper's ID.
/// Returns `None` if the page lacks either mark.
pub fn with_claims(page: &str, paper: &Paper) -> Option<String> {
    let start = format!("<!-- claims: {} -->", paper.id);
    let (before, rest) = page.split_once(&start)?;
    let (_, after) = rest.split_once(END)?;

    let mut claims =
        "| Table | Claim | The paper | kemkit | Verdict |\n|---|---|---|---|---|\n".to_owned();
    for table in &paper.tables {
        let mut name = format!("{} (`{}`)", table.title, table.id);
        for summary in table.summaries() {
            let cells = [&name, summary.claim, &summary.paper, &summary.ours, &summary.verdicts];
            claims += &format!("| {} |\n", cells.join(" | "));
            name.clear();
        }
    }
    Some(format!("{before}{start}\n\n{claims}\n{END}{after}"))
}
