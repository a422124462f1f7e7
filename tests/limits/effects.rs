//! The limits of effect tables, their comparison and profiles.
