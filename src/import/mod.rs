//! Tracker modules as projects.
