//! The same music at full quality: floating point, band-limited and at any rate.
