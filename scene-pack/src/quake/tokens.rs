//! The words of entities and of material scripts.

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub line: usize,
    is_quoted: bool,
}

impl Token<'_> {
    pub fn opens(&self) -> bool {
        !self.is_quoted && self.text == "{"
    }

    pub fn closes(&self) -> bool {
        !self.is_quoted && self.text == "}"
    }

    pub fn is_brace(&self) -> bool {
        self.opens() || self.closes()
    }
}

/// Words, quoted strings, braces and parentheses, without the comments, which are as in C++.
pub fn split(text: &str) -> impl Iterator<Item = Token<'_>> {
    let is_space = |letter: char| letter <= ' ';
    let stands_alone = |letter: char| "{}()".contains(letter);
    let mut rest = text;
    let mut line = 1;
    std::iter::from_fn(move || {
        loop {
            let first = rest.chars().next()?;
            let through = |start: usize, end: &str| {
                rest[start..].find(end).map_or(rest.len(), |at| start + at + end.len())
            };
            let (length, is_token) = match first {
                '/' if rest.starts_with("//") => (through(2, "\n"), false),
                '/' if rest.starts_with("/*") => (through(2, "*/"), false),
                '"' => (through(1, "\""), true),
                _ if is_space(first) => (1, false),
                _ if stands_alone(first) => (1, true),
                _ => {
                    let ends = |&(at, letter): &(usize, char)| {
                        is_space(letter) || stands_alone(letter) || rest[at..].starts_with("//")
                    };
                    (rest.char_indices().find(ends).map_or(rest.len(), |(at, _)| at), true)
                }
            };
            let (taken, after) = rest.split_at(length);
            let token = Token { text: taken.trim_matches('"'), line, is_quoted: first == '"' };
            rest = after;
            line += taken.bytes().filter(|&byte| byte == b'\n').count();
            if is_token {
                return Some(token);
            }
        }
    })
}

/// As the game reads one: what follows its digits is ignored, as in `0.5f`, and anything but a modest number is 0.
pub fn number(text: &str) -> f32 {
    let start = text.split(|letter: char| !letter.is_ascii_digit() && !"+-.".contains(letter)).next();
    let value = text.parse().ok().or_else(|| start?.parse().ok());
    value.filter(|&value| super::bsp::is_in_range(value)).unwrap_or(0.0)
}
