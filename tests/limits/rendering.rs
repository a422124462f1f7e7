//! The limits of rendering and the studio mixer.
