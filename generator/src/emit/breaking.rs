//! Breaks a line of code at its brackets. The formatter does more, but parsing the wrappers for it would
//! take a quarter of a run. Strings in such a line must be names.

use std::ops::Range;

const INDENT: usize = 4;

/// Gives `write` each line of `code` with its indent. A line that has no brackets may pass `width`.
pub fn lines(code: &str, indent: usize, width: usize, write: &mut dyn FnMut(usize, &str)) {
    let too_long = (indent + code.len() > width).then(|| longest_group(code)).flatten();
    let Some(inside) = too_long else { return write(indent, code) };
    write(indent, &code[..inside.start]);
    let items = items(&code[inside.clone()]);
    let is_block = code[..inside.start].ends_with('{') && items.len() == 1;
    for item in items {
        lines(&[item, if is_block { "" } else { "," }].concat(), indent + INDENT, width, write);
    }
    write(indent, &code[inside.end..]);
}

/// Each byte with the number of brackets around it. Those of generics and of a closure's parameters count too.
fn depths(code: &str) -> impl Iterator<Item = (usize, u8, usize)> {
    let (bytes, mut depth) = (code.as_bytes(), 0);
    bytes.iter().enumerate().map(move |(at, &byte)| {
        let before = bytes[..at].last().unwrap_or(&b' ');
        let is_apart = b" (".contains(before);
        let (opens, closes) = match byte {
            b'|' => (is_apart && bytes[at + 1] != b' ', !is_apart),
            b'>' => (false, *before != b'-'),
            _ => (b"([{<".contains(&byte), b")]}".contains(&byte)),
        };
        depth -= usize::from(closes);
        let around = depth;
        depth += usize::from(opens);
        (at, byte, around)
    })
}

/// What is inside the longest outermost brackets, of those that can take a comma. `&(impl A + B)` cannot.
fn longest_group(code: &str) -> Option<Range<usize>> {
    let (mut start, mut longest) = (None, 0..0);
    for (at, byte, _) in depths(code).filter(|(.., depth)| *depth == 0) {
        match (byte, start.take_if(|_| b")]}>".contains(&byte))) {
            (b'(' | b'[' | b'{' | b'<', _) => start = Some(at + 1),
            (_, Some(start)) if at - start > longest.len() => {
                let is_call = code[..start - 1]
                    .ends_with(|last: char| last.is_alphanumeric() || "_>".contains(last));
                if is_call || byte == b'}' || items(&code[start..at]).len() > 1 {
                    longest = start..at;
                }
            }
            _ => {}
        }
    }
    (!longest.is_empty()).then_some(longest)
}

fn items(list: &str) -> Vec<&str> {
    let commas = depths(list).filter(|(_, byte, depth)| (*byte, *depth) == (b',', 0));
    let mut start = 0;
    let ends = commas.map(|(at, ..)| at).chain([list.len()]);
    ends.map(|end| list[std::mem::replace(&mut start, end + 1)..end].trim()).collect()
}

#[cfg(test)]
mod tests {
    fn broken(code: &str) -> String {
        let mut text = String::new();
        super::lines(code, 0, 30, &mut |indent, line| text += &format!("{:indent$}{line}\n", ""));
        text
    }

    #[test]
    fn only_outermost_commas_end_a_line() {
        assert_eq!(
            broken("fn f(key: Key<A, B>, g: fn(u8) -> u8) -> R<(A, B)> {"),
            "fn f(\n    key: Key<A, B>,\n    g: fn(u8) -> u8,\n) -> R<(A, B)> {\n"
        );
        assert_eq!(
            broken("call(a | b, |size, room| unsafe { function(size, room) })"),
            "call(\n    a | b,\n    |size, room| unsafe {\n        function(size, room)\n    },\n)\n"
        );
    }

    #[test]
    fn a_type_gets_no_comma() {
        for code in [
            "list: &(impl PropertyList<Semaphore> + ?Sized),",
            "values: &[a_very_long_name_of_a_type; 3],",
        ] {
            assert_eq!(broken(code).trim_end(), code);
        }
    }
}
