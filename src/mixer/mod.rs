//! Voices to samples.

mod exact;
pub(crate) mod kernel;
mod stem;
pub(crate) mod studio;

pub use exact::{ExactMixer, Mixed};
pub use kernel::use_kernel;
pub use stem::Stem;
pub use studio::{Interpolation, StudioMixer, StudioOptions};
