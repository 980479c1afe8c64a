//! The parser of `depends` attributes, where `+` is "and" and `,` is "or".

use crate::c::{StringResult, check_name};

/// The most alternatives in an attribute. Real ones have up to two, and a hundred characters.
const MAX_ALTERNATIVES: usize = 64;
const MAX_LENGTH: usize = 1024;

/// Parses an attribute into its alternatives. It is satisfied if all the names of any one alternative are.
pub(crate) fn parse(text: &str) -> StringResult<Vec<Vec<String>>> {
    if text.len() > MAX_LENGTH {
        return Err(format!("longer than the limit of {MAX_LENGTH} characters"));
    }
    let compact: String = text.split_whitespace().collect();
    let mut rest = compact.as_str();
    let alternatives = any_of(&mut rest)?;
    if rest.is_empty() { Ok(alternatives) } else { Err(format!("unexpected `{rest}`")) }
}

fn eat(rest: &mut &str, symbol: char) -> bool {
    rest.strip_prefix(symbol).map(|after| *rest = after).is_some()
}

fn check_count(alternatives: usize) -> StringResult<()> {
    match alternatives {
        ..=MAX_ALTERNATIVES => Ok(()),
        _ => Err(format!("more alternatives than the limit of {MAX_ALTERNATIVES}")),
    }
}

fn any_of(rest: &mut &str) -> StringResult<Vec<Vec<String>>> {
    let mut alternatives = all_of(rest)?;
    while eat(rest, ',') {
        alternatives.extend(all_of(rest)?);
        check_count(alternatives.len())?;
    }
    Ok(alternatives)
}

fn all_of(rest: &mut &str) -> StringResult<Vec<Vec<String>>> {
    let mut alternatives = term(rest)?;
    while eat(rest, '+') {
        let further = term(rest)?;
        check_count(alternatives.len() * further.len())?;
        let with_each = |names: &Vec<String>| {
            further.iter().map(|more| [&names[..], more].concat()).collect::<Vec<_>>()
        };
        alternatives = alternatives.iter().flat_map(with_each).collect();
    }
    Ok(alternatives)
}

fn term(rest: &mut &str) -> StringResult<Vec<Vec<String>>> {
    if eat(rest, '(') {
        let alternatives = any_of(rest)?;
        return if eat(rest, ')') {
            Ok(alternatives)
        } else {
            Err("a parenthesis is never closed".into())
        };
    }
    let name;
    (name, *rest) = rest.split_at(rest.find(['+', ',', '(', ')']).unwrap_or(rest.len()));
    check_name(name).map_err(|cause| format!("`{name}`: {cause}"))?;
    Ok(vec![vec![name.to_owned()]])
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn and_binds_tighter_than_or() {
        assert_eq!(parse("a,b+c").unwrap(), [vec!["a"], vec!["b", "c"]]);
        assert_eq!(parse("(a, b) + c").unwrap(), [["a", "c"], ["b", "c"]]);
    }

    #[test]
    fn malformed_attributes_are_refused() {
        for text in ["", "a+", "(a", "a)", "a;b", &"(a,b)+".repeat(20), &"(".repeat(5000)] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
