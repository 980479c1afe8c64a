//! `clbind explain`: what a name or a number of OpenCL means.

use anyhow::{Result, bail};

/// Made from the model by `cargo xtask regen`. Each entry starts with a line `# NAME` or `# NAME VALUE`.
const REFERENCE: &str = include_str!("../generated/reference.txt");
/// If more constants than this have a number, each gets only its first line.
const MAX_IN_FULL: usize = 3;
/// The longest text for which a similar name is looked for. No name is as long.
const MAX_LENGTH: usize = 200;

/// What the reference has on one name.
struct Explanation {
    name: &'static str,
    value: Option<i128>,
    text: &'static str,
}

fn entries() -> impl Iterator<Item = Explanation> {
    REFERENCE.trim_start_matches("# ").split("\n# ").filter_map(|entry| {
        let (head, text) = entry.split_once('\n')?;
        let mut words = head.split_whitespace();
        Some(Explanation {
            name: words.next()?,
            value: words.next().and_then(|value| value.parse().ok()),
            text: text.trim_end(),
        })
    })
}

/// The explanation of a name, in any case and with or without its `CL_`, or of a decimal or hexadecimal number.
pub fn text(asked: &str) -> Result<String> {
    let asked = asked.trim();
    let found = match number(asked) {
        Some(number) => with_value(number)?,
        None => named(asked)?,
    };
    let is_long = found.len() > MAX_IN_FULL;
    let texts = found.iter().map(|entry| {
        if is_long { entry.text.lines().next().unwrap_or_default() } else { entry.text }
    });
    Ok(Vec::from_iter(texts).join(if is_long { "\n" } else { "\n\n" }) + "\n")
}

fn number(text: &str) -> Option<i128> {
    match text.to_lowercase().strip_prefix("0x") {
        Some(digits) => i128::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

fn with_value(number: i128) -> Result<Vec<Explanation>> {
    let having = |number| Vec::from_iter(entries().filter(|entry| entry.value == Some(number)));
    // Programs often print a status as an unsigned number of 32 bits.
    let as_status = u32::try_from(number).map_or(number, |bits| (bits as i32).into());
    match [number, as_status].into_iter().map(having).find(|found| !found.is_empty()) {
        Some(found) => Ok(found),
        None if having(number.saturating_neg()).is_empty() => {
            bail!("no constant of OpenCL is {number}")
        }
        None => bail!("no constant of OpenCL is {number}; did you mean {}?", -number),
    }
}

/// `name` as it is compared: in small letters, and without the prefix that all names have.
fn stem(name: &str) -> String {
    let lower = name.to_lowercase();
    lower.strip_prefix("cl").unwrap_or(&lower).trim_start_matches('_').to_owned()
}

fn named(name: &str) -> Result<Vec<Explanation>> {
    let wanted = stem(name);
    let alike =
        entries().filter(|entry| [&wanted, &name.to_lowercase()].contains(&&stem(entry.name)));
    let (exact, others): (Vec<_>, Vec<_>) = alike.partition(|entry| entry.name == name);
    if let Some(found) = [exact, others].into_iter().find(|found| !found.is_empty()) {
        return Ok(found);
    }
    let candidates = entries().filter(|_| wanted.len() <= MAX_LENGTH);
    let nearest = candidates
        .map(|entry| (strsim::osa_distance(&wanted, &stem(entry.name)), entry.name))
        .min();
    match nearest.filter(|(distance, _)| *distance <= wanted.len() / 3) {
        Some((_, nearest)) => bail!("OpenCL has no {name:?}; did you mean {nearest}?"),
        None => bail!("OpenCL has no {name:?}"),
    }
}
