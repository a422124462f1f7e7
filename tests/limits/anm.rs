//! The limits of ANM.
