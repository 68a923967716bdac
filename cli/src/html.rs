//! Putting the user's text and pictures in a page.

use base64::prelude::{BASE64_STANDARD, Engine};

/// Spells out what would act on a terminal, and what XML forbids.
pub fn printable(text: &str) -> String {
    let mut plain = String::new();
    for letter in text.chars() {
        if letter.is_control() && !matches!(letter, '\n' | '\t') || matches!(letter, '\u{fffe}' | '\u{ffff}')
        {
            plain.extend(letter.escape_default());
        } else {
            plain.push(letter);
        }
    }
    plain
}

/// `text` for XML or HTML, in an element or an attribute.
pub fn escape(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

pub fn png_url(png: &[u8]) -> String {
    format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png))
}
