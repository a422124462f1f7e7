//! Where the PNG files of `a2m` and `anm` go.

use std::io::{self, Write};
use std::path::Path;

use crate::files::{OutputFile, Overwrite};
use crate::{ErrorKind, Result};

use super::save::is_stdout;
use crate::app::kinds;
use crate::args::outcome::{Failure, Outcome};
use crate::args::print;

/// Has `encode` write to the file `path` or to standard output, and says `what` a file holds.
pub(crate) fn write(
    path: &Path,
    overwrite: Overwrite,
    what: &str,
    encode: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Outcome {
    if is_stdout(path) {
        print::refuse_terminal()?;
        return Ok(blaming(Path::new("standard output"), encode(&mut io::stdout().lock()))?);
    }
    let other = kinds::extension(path);
    if !["", "png", "apng"].contains(&other.as_str()) {
        return Err(Failure::Usage(format!(
            "only PNG is written, so the name must end in .png or .apng, not .{other}"
        )));
    }
    let mut file = OutputFile::create(path, overwrite)?;
    blaming(path, encode(&mut file))?;
    file.finish()?;
    print::note(format_args!("Wrote {} ({what})", path.display()));
    Ok(())
}

/// Only a failure to write is the fault of the `output`.
fn blaming(output: &Path, outcome: Result<()>) -> Result<()> {
    outcome.map_err(|error| match error.kind() {
        ErrorKind::Io(_) => error.in_file(output),
        _ => error,
    })
}
