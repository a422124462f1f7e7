//! Which files of a folder or archive a member's name means.

use std::path::{Path, PathBuf};

use super::names::folded;

/// One of the locations, and the rest of the name if that goes on into it.
pub(super) struct Match {
    pub(super) index: usize,
    pub(super) inner: Option<PathBuf>,
}

/// What `member` means among `locations` under `root`: a file by its path or by the end of that,
/// all in a folder, or an archive that it leads into. The closest kind of fit that any has counts.
pub(super) fn matches(root: &Path, locations: &[&Path], member: &Path) -> Vec<Match> {
    let member: PathBuf = member.iter().filter(|step| *step != ".").collect();
    let loose_member = folded(&member);
    let fit_of = |location: &Path| fit(location.strip_prefix(root).ok()?, &member, &loose_member);
    let fits: Vec<_> = locations.iter().map(|location| fit_of(location)).collect();
    let Some(best) = fits.iter().flatten().map(|(fit, _)| *fit).min() else { return Vec::new() };
    let mut matches = Vec::new();
    for (index, found) in fits.into_iter().enumerate() {
        if let Some((fit, used_steps)) = found
            && fit == best
        {
            let rest: PathBuf = member.iter().skip(used_steps).collect();
            let inner = if rest.as_os_str().is_empty() { None } else { Some(rest) };
            matches.push(Match { index, inner });
        }
    }
    matches
}

/// The closest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Path,
    PathInAnyCase,
    Folder,
    End,
}

/// How `name` fits, and how many steps of `member` that takes.
fn fit(name: &Path, member: &Path, loose_member: &Path) -> Option<(Fit, usize)> {
    let name_steps = name.iter().count();
    let member_steps = member.iter().count();
    if member.starts_with(name) {
        return Some((Fit::Path, name_steps));
    }
    let loose_name = folded(name);
    // JSON has only the lossy form of a name that is not UTF-8.
    if loose_member.starts_with(&loose_name) || member.starts_with(&*name.to_string_lossy()) {
        return Some((Fit::PathInAnyCase, name_steps));
    }
    if loose_name.starts_with(loose_member) {
        return Some((Fit::Folder, member_steps));
    }
    let mut starts = loose_member.ancestors().take(member_steps);
    let start = starts.find(|start| loose_name.ends_with(start))?;
    Some((Fit::End, start.iter().count()))
}
