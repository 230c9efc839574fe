//! Prints a line for each public item in the rustdoc JSON file that is its argument.

use std::collections::HashSet;

/// Of the traits that the compiler implements, only `Send` and `Sync` are promised.
const UNPROMISED: [&str; 5] =
    ["::Freeze", "Unpin", "UnwindSafe", "::StructuralPartialEq", "kemkit_wire::"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let json = std::env::args().nth(1).ok_or("no file is named")?;
    let api = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build()?;
    let mut seen = HashSet::new();
    for line in api.items().map(ToString::to_string) {
        // A trait's own line says that these are there.
        let is_implied =
            ["::clone(", "::fmt(", "::eq(", "::hash<"].iter().any(|name| line.contains(name));
        if !is_implied
            && !UNPROMISED.iter().any(|name| line.contains(name))
            && seen.insert(line.clone())
        {
            println!("{line}");
        }
    }
    Ok(())
}
