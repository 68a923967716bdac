//! Small pieces of lexing that every stage shares.

use crate::diagnostic::{Fault, Result};

/// A character of a C identifier.
pub fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// A character of a symbol.
pub fn is_symbol(c: char) -> bool {
    is_word(c) || c == '.' || c == '$'
}

/// Splits after the leading characters that satisfy `test`.
pub fn split_while(text: &str, test: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !test(c)).unwrap_or(text.len()))
}

/// The first symbol, and the rest, both trimmed.
pub fn head(text: &str) -> (&str, &str) {
    let (first, rest) = split_while(text.trim_start(), is_symbol);
    (first, rest.trim())
}

/// `name` and what follows it in `name: ...`.
pub fn label(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = split_while(text.trim_start(), is_symbol);
    Some((name, rest.trim_start().strip_prefix(':')?)).filter(|_| !name.is_empty())
}

/// Checks that all of `text` is one symbol.
pub fn symbol(text: &str) -> Result<&str> {
    match text.chars().next() {
        Some(first) if !first.is_ascii_digit() && text.chars().all(is_symbol) => Ok(text),
        _ => Err(Fault::expected("a name", text)),
    }
}

/// The length of the string or character constant that `text` begins with.
pub fn quoted_length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    match bytes {
        [b'\'', b'\\', _, b'\'', ..] => Some(4),
        [b'\'', _, b'\'', ..] => Some(3),
        [b'"', ..] => {
            let mut at = 1;
            while *bytes.get(at)? != b'"' {
                at += if bytes[at] == b'\\' { 2 } else { 1 };
            }
            Some(at + 1)
        }
        _ => None,
    }
}

/// The positions and characters that are outside all quotes and brackets. The outermost brackets count as
/// outside.
pub fn top_level(text: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut depth, mut resume) = (0_usize, 0);
    text.char_indices().filter(move |&(at, c)| {
        if at < resume {
            return false;
        }
        resume = at + quoted_length(&text[at..]).unwrap_or(0);
        depth = depth.saturating_sub(usize::from(matches!(c, ')' | '}' | ']')));
        let outside = depth == 0;
        depth += usize::from(matches!(c, '(' | '{' | '['));
        outside
    })
}

/// The trimmed items of a list with commas. Blank text has none.
pub fn list(text: &str) -> Vec<&str> {
    if text.trim().is_empty() {
        return Vec::new();
    }
    let commas = top_level(text).filter(|&(_, c)| c == ',').map(|(at, _)| at);
    let mut start = 0;
    commas.chain([text.len()]).map(|end| text[std::mem::replace(&mut start, end + 1)..end].trim()).collect()
}

/// Exactly `N` items, or a fault that shows `usage`.
pub fn items<'a, const N: usize>(text: &'a str, usage: &str) -> Result<[&'a str; N]> {
    list(text).try_into().map_err(|found: Vec<_>| {
        Fault::new(format!("expected {N} operand{}, found {}", if N == 1 { "" } else { "s" }, found.len()))
            .at(text)
            .hint(format!("write `{usage}`"))
    })
}

/// `text` without the double quotes around it, if it has them.
pub fn unquote(text: &str) -> &str {
    text.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(text)
}

/// The bytes of a string or character constant, with C's escapes.
pub fn string_bytes(quoted: &str) -> Result<Vec<u8>> {
    if quoted_length(quoted) != Some(quoted.len()) {
        return Err(Fault::expected("a string in double quotes", quoted));
    }
    if quoted.contains(char::REPLACEMENT_CHARACTER) {
        return Err(Fault::new("this string is not UTF-8").at(quoted).hint("write such bytes as `\\xE9`"));
    }
    let mut rest = &quoted[1..quoted.len() - 1];
    let mut bytes = Vec::new();
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let (radix, digits, most) =
            escape.strip_prefix(['x', 'X']).map_or((8, escape, 3), |hex| (16, hex, 2));
        let length = digits.chars().take(most).take_while(|c| c.is_digit(radix)).count();
        if let Ok(value) = u16::from_str_radix(&digits[..length], radix) {
            bytes.push(value as u8);
            rest = &digits[length..];
            continue;
        }
        let known = escape.get(..1).and_then(|letter| "bfnrtv\\\"'".find(letter));
        let index = known.ok_or_else(|| Fault::new("unknown escape in this string").at(quoted))?;
        bytes.push(b"\x08\x0C\n\r\t\x0B\\\"'"[index]);
        rest = &escape[1..];
    }
    bytes.extend(rest.bytes());
    Ok(bytes)
}

/// The value that a table gives `word`, in either case.
pub fn keyword<T: Copy>(table: &[(&str, T)], word: &str) -> Option<T> {
    table.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|&(_, value)| value)
}

/// The candidate that `word` is most likely a slip for.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_ascii_lowercase();
    let distance = |candidate: &str| strsim::osa_distance(&word, &candidate.to_ascii_lowercase());
    let best = candidates.into_iter().map(|candidate| (distance(candidate), candidate)).min()?;
    (best.0 <= word.len().div_ceil(4).min(3)).then_some(best.1)
}
