//! The data of A2M’s Game Boy Advance engine.
