//! Voices to samples.

mod dc;
mod exact;
mod float;
mod kernel;
mod limiter;
mod resampler;
mod stem;
pub(crate) mod studio;

pub(crate) use dc::DcBlocker;
pub use exact::{ExactMixer, Mixed};
pub use kernel::use_kernel;
pub(crate) use limiter::Limiter;
pub(crate) use resampler::Resampler;
pub use stem::Stem;
pub use studio::{Interpolation, StudioMixer, StudioOptions};
