//! M3U playlists: a file on each line, and comments after `#`.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use percent_encoding::percent_decode_str;

use super::file::{is_absolute, steps};
use super::{Disk, File, Kind, archive, too_large};
use crate::error::{Error, ErrorKind, Result};
use crate::text;

const MAX_LEN: usize = 4 << 20;
/// Each line may open a game. All the GAX music that exists has fewer songs.
const MAX_LINES: usize = 20_000;
/// Every start and every end of a path may be tried, and no real one has so many.
const MAX_STEPS: usize = 64;
/// Other players name one song of a file so: `game.gbs::GBS,3`.
const SONG_MARK: &str = "::GAX,";
/// How the path of a built-in game starts.
const BUILT_IN_MARK: &str = "demo:";

/// What a line or a name leads to.
#[derive(Debug)]
pub(crate) enum Target {
    File(File),
    /// A folder, or the path of a built-in game.
    Other(PathBuf),
    Failed(Error),
}

#[derive(Debug)]
pub(crate) struct Line {
    pub(crate) target: Target,
    /// The one song that it means, by number.
    pub(crate) song: Option<usize>,
}

/// A line as it is written.
struct Written {
    /// Never empty. A short playlist may not show its code page, so the likeliest comes first.
    paths: Vec<String>,
    song: Option<usize>,
}

fn written(playlist: &File) -> Result<Vec<Written>> {
    let bytes = playlist.start(MAX_LEN + 1)?;
    if bytes.len() > MAX_LEN {
        return Err(playlist.blame(too_large("the playlist", MAX_LEN as u64)));
    }
    let has_mark = Encoding::for_bom(&bytes).is_some();
    let raw_lines = bytes.split(|byte| matches!(byte, b'\n' | b'\r'));
    let mut lines = Vec::new();
    for (line, raw) in text::decode(&bytes).split(['\n', '\r']).zip(raw_lines) {
        let (path, song) = parse_line(line);
        if path.is_empty() || line.trim_start().starts_with('#') {
            continue;
        }
        let mut paths = vec![path];
        if !has_mark {
            paths.extend(text::spellings(raw).iter().map(|line| parse_line(line).0));
            paths.dedup();
        }
        lines.push(Written { paths, song });
        if lines.len() > MAX_LINES {
            let message = format!("over the limit of {MAX_LINES} files in a playlist");
            return Err(playlist.blame(Error::limit(message)));
        }
    }
    Ok(lines)
}

fn parse_line(line: &str) -> (String, Option<usize>) {
    // Windows copies a path in quotes, and DOS ended a file with Ctrl-Z.
    let line = line.trim_matches([' ', '\t', '"', '\x1A']);
    let marked = line.rsplit_once(SONG_MARK).and_then(|(path, fields)| {
        let number = fields.split(',').next()?.trim().parse().ok()?;
        Some((path, Some(number)))
    });
    let (path, song) = marked.unwrap_or((line, None));
    let Some(url) = path.strip_prefix("file://") else { return (path.into(), song) };
    let path = percent_decode_str(url.trim_start_matches("localhost")).decode_utf8_lossy();
    // A drive comes after a slash: `file:///C:/Music`.
    let start = usize::from(path.starts_with('/') && path.get(2..3) == Some(":"));
    (path[start..].into(), song)
}

/// Where the lines may point, whether or not anything is there. Nothing if it cannot be read.
pub(super) fn paths(playlist: &File) -> Vec<PathBuf> {
    let lines = written(playlist).unwrap_or_default();
    let paths = lines.iter().flat_map(|line| &line.paths);
    paths.map(|path| playlist.folder().join(steps(path).join("/"))).collect()
}

pub(super) fn lines(playlist: &File) -> Result<Vec<Line>> {
    let mut finder = Finder { playlist, disk: Disk::default(), archives: HashMap::new() };
    let lines: Vec<_> = (written(playlist)?.into_iter())
        .map(|Written { paths, song }| Line { target: finder.first_target(&paths), song })
        .collect();
    if lines.is_empty() {
        return Err(playlist.blame(Error::malformed("the playlist lists no file")));
    }
    Ok(lines)
}

struct Finder<'a> {
    playlist: &'a File,
    disk: Disk,
    /// A member of each archive that a line has led into, which knows the others.
    archives: HashMap<PathBuf, Option<File>>,
}

impl Finder<'_> {
    fn first_target(&mut self, paths: &[String]) -> Target {
        let likeliest = self.target(&paths[0]);
        if !matches!(likeliest, Target::Failed(_)) {
            return likeliest;
        }
        let mut others = paths[1..].iter().map(|path| self.target(path));
        others.find(|target| !matches!(target, Target::Failed(_))).unwrap_or(likeliest)
    }

    fn target(&mut self, path: &str) -> Target {
        let is_on_disk = self.playlist.is_on_disk();
        let steps = steps(path);
        if steps.len() > MAX_STEPS {
            return Target::Failed(self.missing(path));
        }
        let found = if !is_absolute(path) {
            self.find(self.playlist, self.playlist.folder(), &steps)
        } else if is_on_disk {
            let root = Path::new(path).ancestors().last().unwrap_or(Path::new(path));
            let inner = Path::new(path).strip_prefix(root).ok().and_then(Path::to_str);
            self.find(&self.disk.file(root.into()), root, &self::steps(inner.unwrap_or(path)))
        } else {
            None
        };
        if let Some(file) = found.or_else(|| self.playlist.neighbour(path.as_bytes())) {
            return Target::File(file);
        }
        let folder = self.playlist.folder().join(path);
        if is_on_disk && folder.is_dir() {
            return Target::Other(folder);
        }
        if path.contains("://") {
            let message = format!("`{path}` is not a file, and nothing is fetched from a network");
            return Target::Failed(self.playlist.blame(Error::request(message)));
        }
        if is_on_disk && path.starts_with(BUILT_IN_MARK) {
            return Target::Other(path.into());
        }
        // The playlist has moved with its files, from the machine whose folders it names.
        let find_tail = |skipped| self.playlist.find(self.playlist.folder(), &steps[skipped..]);
        if is_absolute(path)
            && let Some(moved) = (1..steps.len()).find_map(find_tail)
        {
            return Target::File(moved);
        }
        Target::Failed(self.missing(path))
    }

    /// The file that `steps` lead to in the store of `beside`. They may go on into archives.
    fn find(&mut self, beside: &File, folder: &Path, steps: &[&str]) -> Option<File> {
        if let Some(file) = beside.find(folder, steps) {
            return Some(file);
        }
        let (outer_len, mut archive) =
            (1..steps.len()).find_map(|len| Some((len, beside.find(folder, &steps[..len])?)))?;
        let location = archive.location().to_owned();
        let member = self.archives.entry(location.clone()).or_insert_with(|| {
            let Ok(Kind::Archive(format)) = archive.examine() else { return None };
            archive::files(&archive, format).ok()?.pop()
        });
        let member = member.clone()?;
        self.find(&member, &location, &steps[outer_len..])
    }

    fn missing(&self, path: &str) -> Error {
        let kind = ErrorKind::Io(io::ErrorKind::NotFound);
        self.playlist.blame(Error::new(kind, format!("it lists `{path}`, which was not found")))
    }
}
