//! What a release promises: its README works, and what users stored with earlier ones still opens.

#[path = "../support/mod.rs"]
mod support;

mod layers;
mod manual;
mod output;
mod stored;

use std::path::{Path, PathBuf};

fn project_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}
