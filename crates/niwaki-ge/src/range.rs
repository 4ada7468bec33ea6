//! Ranges of numbers in a grammar, which stand for the list of their values.

const MAX_VALUES: f64 = 100_000.0;
/// A real range without a step of its own is cut into about this many.
const STEPS: f64 = 100.0;

/// The values of `word` if it is a range: `1..5`, `-0.2..0.2`, `0..1:0.25` or PonyGE2's `GE_RANGE:5`.
pub(crate) fn values(word: &str) -> Result<Option<Vec<String>>, String> {
    let is_whole = |text: &str| text.parse::<i64>().is_ok();
    let number = |text: &str| text.parse().ok().filter(|it: &f64| it.is_finite());
    let (low, high, step) = match (word.split_once(':'), word.split_once("..")) {
        (Some((name, count)), _) if name.eq_ignore_ascii_case("GE_RANGE") => {
            let count = count.parse::<u32>().ok().filter(|&count| count > 0);
            let fault = || format!("`{word}` needs a count of 1 or more, as in GE_RANGE:5");
            (0.0, f64::from(count.ok_or_else(fault)? - 1), 1.0)
        }
        (_, Some((first, rest))) => {
            let (last, step) = rest
                .split_once(':')
                .map_or((rest, None), |it| (it.0, Some(it.1)));
            let (Some(low), Some(high)) = (number(first), number(last)) else {
                return Ok(None);
            };
            let step = match step {
                Some(step) => number(step).unwrap_or(0.0),
                None if low == high || is_whole(first) && is_whole(last) => 1.0,
                None => round((high - low) / STEPS, 6).parse().unwrap_or(0.0),
            };
            if low > high || step <= 0.0 {
                return Err(format!("the range `{word}` must rise, by a step above 0"));
            }
            (low, high, step)
        }
        _ => return Ok(None),
    };
    let count = ((high - low) / step + 1e-3).floor() + 1.0;
    if count.is_nan() || count > MAX_VALUES {
        return Err(format!(
            "the range `{word}` has more than {MAX_VALUES} values"
        ));
    }
    let decimals = (6.0 - step.log10().floor()).clamp(0.0, 300.0) as usize;
    let value = |place: u32| {
        let text = format!("{:.decimals$}", (low + f64::from(place) * step).min(high));
        (text.parse().unwrap_or(low) + 0.0).to_string()
    };
    Ok(Some((0..count as u32).map(value).collect()))
}

fn round(value: f64, digits: usize) -> String {
    format!("{value:.0$e}", digits - 1)
}
