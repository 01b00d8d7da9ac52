//! The timestamps and vector clocks by which the lines of a log are put in order.

use std::time::UNIX_EPOCH;

use base::{Error, Name, Result};
use eval::Formula;
use indexmap::IndexSet;
use serde_json::Value as Json;

const BILLION: i128 = 1_000_000_000;

#[derive(Clone)]
pub struct OrderBy {
    pub key: Key,
    pub is_clock: bool,
}

#[derive(Clone)]
pub enum Key {
    /// Read from the JSON itself, since TLA+ has no fractions and TLC no large numbers.
    Path(Vec<Name>),
    Formula(Formula),
}

/// In billionths. A list of times is compared item by item.
pub type Timestamp = Vec<i128>;

impl OrderBy {
    /// `path` is a key of the record, or several with dots between them.
    pub fn field(path: &str, is_clock: bool) -> Self {
        Self { key: Key::Path(path.split('.').map(Name::from).collect()), is_clock }
    }
}

pub fn timestamp(json: &Json) -> Result<Timestamp> {
    let items = json.as_array().map_or(std::slice::from_ref(json), Vec::as_slice);
    let time = |json: &Json| match json {
        Json::Number(number) => decimal(&number.to_string()),
        Json::String(text) => decimal(text).or_else(|| date(text)),
        _ => None,
    };
    items.iter().map(time).collect::<Option<_>>().ok_or_else(|| {
        let help =
            "a timestamp is a number, or a time such as 2024-04-05T15:08:49.6Z; a vector clock needs `order by clock`";
        Error::input(format!("{json} is no timestamp")).help(help)
    })
}

/// `nodes` gives each node its position in every clock.
pub fn clock(json: &Json, nodes: &mut IndexSet<String>) -> Result<Vec<u64>> {
    let counts: Option<Vec<(usize, u64)>> = match json {
        Json::Array(counts) => counts
            .iter()
            .enumerate()
            .map(|(at, count)| Some((nodes.insert_full(at.to_string()).0, count.as_u64()?)))
            .collect(),
        Json::Object(counts) => {
            counts.iter().map(|(node, count)| Some((nodes.insert_full(node.clone()).0, count.as_u64()?))).collect()
        }
        _ => None,
    };
    let help = r#"a vector clock has a count for each node, as in {"a": 2, "b": 1} or [2, 1]"#;
    let counts = counts.ok_or_else(|| Error::input(format!("{json} is no vector clock")).help(help))?;
    let mut clock = vec![0; nodes.len()];
    counts.into_iter().for_each(|(position, count)| clock[position] = count);
    Ok(clock)
}

/// The whole part is exact, since a float cannot hold the nanoseconds since 1970.
fn decimal(text: &str) -> Option<i128> {
    if text.contains(['e', 'E']) {
        return text.parse::<f64>().ok().filter(|real| real.abs() < 1e28).map(|real| (real * 1e9) as i128);
    }
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let is_number = !whole.is_empty() && fraction.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| format!("{whole}{fraction:0<9.9}").parse().ok())?
}

/// RFC 3339. Without a zone, it is taken as UTC.
fn date(text: &str) -> Option<i128> {
    let zone = text.rfind(['+', '-']).filter(|&at| at >= "2024-04-05T15:08:49".len());
    let (local, zone) = zone.map_or((text, "+0000".to_owned()), |at| (&text[..at], text[at..].replace(':', "")));
    let offset: i128 = zone.parse().ok().filter(|_| zone.len() == "+0000".len())?;
    let since = humantime::parse_rfc3339_weak(local.trim_end()).ok()?.duration_since(UNIX_EPOCH).ok()?;
    Some(since.as_nanos() as i128 - (offset / 100 * 60 + offset % 100) * 60 * BILLION)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timestamps_are_compared_as_times_and_not_as_text() {
        let time = |text: &str| timestamp(&serde_json::from_str(text).unwrap());
        for ascending in [
            &["-1.5", "-1", "9", "\"9.25\"", "9.5", "1e1", "1712329729602453701", "1712329729602453702"][..],
            &["\"2024-04-05T17:08:48+02:00\"", "\"2024-04-05T15:08:49Z\"", "\"2024-04-05T15:08:49.5Z\""],
            &["\"2024-04-05 15:08:50\"", "\"2024-04-05T11:38:51.000-0330\"", "\"2024-04-05T15:08:52Z\""],
            &["[1, 9]", "[1, 10]", "[2, 0]"],
        ] {
            assert!(ascending.iter().map(|text| time(text).unwrap()).is_sorted_by(|a, b| a < b), "{ascending:?}");
        }
        for text in ["\"noon\"", "\"\"", "null", "{\"a\": 1}", "\"1.2.3\""] {
            assert!(time(text).is_err(), "{text}");
        }
    }
}
