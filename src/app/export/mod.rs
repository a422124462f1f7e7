//! Export jobs: their names, formats and progress.
