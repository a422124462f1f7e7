//! Playing everything both ways, as a job.
