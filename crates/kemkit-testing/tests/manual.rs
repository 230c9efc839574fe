//! The manual's links lead to files and headings that exist, and from the README to every page.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

#[derive(Default)]
struct Page {
    anchors: BTreeSet<String>,
    /// The destinations of the links and images that point into the repository.
    links: Vec<String>,
}

impl Page {
    fn parse(markdown: &str) -> Self {
        let (mut page, mut heading) = (Self::default(), String::new());
        for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Heading { .. }) => heading.clear(),
                Event::Text(text) | Event::Code(text) => heading += &text,
                Event::End(TagEnd::Heading(_)) => drop(page.anchors.insert(anchor_of(&heading))),
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. })
                    if !dest_url.contains("://") =>
                {
                    page.links.push(dest_url.into_string())
                }
                _ => {}
            }
        }
        page
    }
}

/// The anchor that GitHub and GitLab give to a heading.
fn anchor_of(heading: &str) -> String {
    let words = heading.replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "");
    words.to_lowercase().replace(' ', "-")
}

/// Pages, by their canonical paths.
type Manual = BTreeMap<PathBuf, Page>;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap()
}

/// Reads the Markdown files at the repository's top and in `docs`.
fn read_manual() -> Manual {
    let files = [root(), root().join("docs")].map(|folder| fs::read_dir(folder).unwrap());
    let paths = files.into_iter().flatten().map(|file| file.unwrap().path());
    paths
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .map(|path| (path.clone(), Page::parse(&fs::read_to_string(path).unwrap())))
        .collect()
}

/// Follows a link on the page at `from`, and returns `None` if its file or heading is missing.
fn follow(manual: &Manual, from: &Path, link: &str) -> Option<PathBuf> {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { from.to_owned() } else { from.with_file_name(file) };
    let target = target.canonicalize().ok()?;
    (anchor.is_empty() || manual.get(&target)?.anchors.contains(anchor)).then_some(target)
}

fn broken_links(manual: &Manual) -> Vec<(&Path, &str)> {
    let mut broken = Vec::new();
    for (path, page) in manual {
        let links = page.links.iter().filter(|link| follow(manual, path, link).is_none());
        broken.extend(links.map(|link| (path.as_path(), link.as_str())));
    }
    broken
}

fn unreachable_pages(manual: &Manual) -> Vec<&PathBuf> {
    let (mut reached, mut waiting) = (BTreeSet::new(), vec![root().join("README.md")]);
    while let Some(path) = waiting.pop() {
        if let Some(page) = manual.get(&path)
            && reached.insert(path.clone())
        {
            waiting.extend(page.links.iter().filter_map(|link| follow(manual, &path, link)));
        }
    }
    manual.keys().filter(|path| !reached.contains(*path)).collect()
}

#[test]
fn every_link_has_its_file_and_its_heading() {
    assert_eq!(broken_links(&read_manual()), []);
}

#[test]
fn the_readme_leads_to_every_page() {
    assert_eq!(unreachable_pages(&read_manual()), [] as [&PathBuf; 0]);
}

#[test]
fn a_missing_file_or_heading_and_an_unlinked_page_are_found() {
    let [readme, changelog] = ["README.md", "CHANGELOG.md"].map(|name| root().join(name));
    let text = "# A `b`, c\n\n[good](#a-b-c) [bad](#a-b) ![bad](missing.svg) `[code](no.md)`";
    let manual =
        Manual::from([(readme.clone(), Page::parse(text)), (changelog.clone(), Page::default())]);
    assert_eq!(broken_links(&manual), [(&*readme, "#a-b"), (&*readme, "missing.svg")]);
    assert_eq!(unreachable_pages(&manual), [&changelog]);
}
