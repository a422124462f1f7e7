//! Times as people type and read them.

use std::time::Duration;

pub(crate) fn parse(text: &str) -> Result<Duration, String> {
    let number = |digits: &str, unit: f64| {
        crate::text::parse_time(digits)
            .and_then(|time| Duration::try_from_secs_f64(time.as_secs_f64() * unit).ok())
    };
    let with_unit = |(suffix, unit): (&str, f64)| {
        number(text.strip_suffix(suffix).filter(|it| !it.contains(':'))?, unit)
    };
    let units = [("ms", 0.001), ("s", 1.0), ("m", 60.0), ("min", 60.0), ("h", 3600.0)];
    number(text, 1.0)
        .or_else(|| units.into_iter().find_map(with_unit))
        .ok_or_else(|| "expected a time like 90, 1:30, 1:00:00 or 2.5s".into())
}

/// `m:ss`, or `h:mm:ss` from an hour.
pub(crate) fn clock(seconds: f64) -> String {
    let whole = seconds as u64;
    match (whole / 3600, whole / 60 % 60, whole % 60) {
        (0, minutes, seconds) => format!("{minutes}:{seconds:02}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}
