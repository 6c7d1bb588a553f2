//! Every `lua` block of the manual is a whole script that runs, and every link in it leads somewhere.

use std::path::{Path, PathBuf};

use ennead::Source;

use crate::{entries, listen, modes, try_all, try_run};

fn pages() -> Vec<(PathBuf, String)> {
    let paths = entries("").into_iter().chain(entries("docs"));
    let pages = paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

fn prose(page: &str) -> String {
    page.split("```").step_by(2).collect()
}

#[test]
fn every_lua_block_runs_for_a_second() {
    let pages = pages();
    let blocks = pages.iter().flat_map(|(path, page)| {
        page.match_indices("```lua\n").map(move |(at, fence)| {
            // With these blank lines, an error's line is the page's.
            let padding = "\n".repeat(page[..at].lines().count() + 1);
            (path, padding + page[at + fence.len()..].split("```").next().unwrap())
        })
    });
    try_all(blocks, |(path, script)| {
        modes().into_iter().try_for_each(|mut options| {
            // These tests need no graphics driver.
            options.gpu = Some(false);
            let heard = listen(&mut options);
            try_run(Source::text(path, &script), &options, 1.0).map_err(|fault| fault.to_string())?;
            let heard = heard.lock().unwrap();
            let warning = heard.iter().find(|message| matches!(message, ennead::Message::Warning(_)));
            warning.map_or(Ok(()), |warning| Err(format!("{}: {warning:?}", path.display())))
        })
    });
}

fn has_heading(path: &Path, anchor: &str) -> bool {
    let slug = |heading: &str| {
        let kept = heading.trim().replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "");
        kept.replace(' ', "-").to_lowercase()
    };
    let page = prose(&std::fs::read_to_string(path).unwrap());
    page.lines().any(|line| line.starts_with('#') && slug(line.trim_start_matches('#')) == anchor)
}

#[test]
fn every_relative_link_resolves() {
    let mut links = Vec::new();
    for (path, page) in pages() {
        let page = prose(&page);
        for (opening, closing) in [("](", ')'), ("src=\"", '"'), ("href=\"", '"')] {
            let targets = page.split(opening).skip(1).map(|rest| rest.split(closing).next().unwrap());
            links.extend(
                targets
                    .filter(|target| !target.contains("://"))
                    .map(|target| (path.clone(), target.to_owned())),
            );
        }
    }
    try_all(links, |(page, target)| {
        let (file, anchor) = target.split_once('#').unwrap_or((&target, ""));
        let path = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
        let found = path.exists() && (anchor.is_empty() || has_heading(&path, anchor));
        found.then_some(()).ok_or(format!("{}: nothing is at {target}", page.display()))
    });
}
