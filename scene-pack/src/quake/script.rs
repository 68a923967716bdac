//! Material scripts, as far as their braces and lines. `shader` gives the lines their meaning.

use std::collections::BTreeMap;
use std::iter::Peekable;

use anyhow::{Context, Result, ensure};

use super::assets::{Assets, normalize};
use super::tokens::{self, Token};
use crate::Notes;

/// For all the scripts together. It is ten times what a whole game has.
const MOST_BYTES: usize = 16 << 20;

/// A keyword and the rest of its line, in lower case and without parentheses.
pub struct Statement {
    pub line: usize,
    pub words: Vec<String>,
}

pub struct Definition {
    pub file: String,
    pub statements: Vec<Statement>,
    pub stages: Vec<Vec<Statement>>,
}

pub struct Scripts(BTreeMap<String, Definition>);

/// Materials and images are named with or without the image's type.
pub fn without_extension(name: &str) -> String {
    let name = normalize(name);
    match name.rsplit_once('.') {
        Some((stem, extension)) if !extension.contains('/') => stem.into(),
        _ => name,
    }
}

impl Scripts {
    /// A later file's definition of a name wins. A file counts as far as its first fault.
    pub fn read(assets: &mut Assets, notes: &mut Notes) -> Self {
        let mut all = BTreeMap::new();
        let mut total_bytes = 0;
        for file in assets.names("scripts/", ".shader") {
            let mut definitions = BTreeMap::new();
            let parsed = assets.read(&file).and_then(|bytes| {
                let bytes = bytes.unwrap_or_default();
                total_bytes += bytes.len();
                ensure!(total_bytes <= MOST_BYTES, "the scripts come to more than {} MB", MOST_BYTES >> 20);
                parse(&file, &decode(&bytes)?, &mut definitions)
            });
            if let Err(error) = parsed {
                notes.insert(format!("{file}: {error:#}; the rest of that script is left out"));
            }
            all.extend(definitions);
        }
        Self(all)
    }

    pub fn get(&self, name: &str) -> Option<&Definition> {
        self.0.get(&without_extension(name))
    }
}

/// The text, as any editor may have saved it, with plain line ends.
fn decode(bytes: &[u8]) -> Result<String> {
    ensure!(
        !matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]),
        "line 1: it is UTF-16, and must be saved as UTF-8"
    );
    let text = String::from_utf8_lossy(bytes);
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

fn parse(file: &str, text: &str, definitions: &mut BTreeMap<String, Definition>) -> Result<()> {
    let mut tokens = tokens::split(text).peekable();
    while let Some(name) = tokens.next() {
        ensure!(
            !name.is_brace() && tokens.next().is_some_and(|token| token.opens()),
            "line {}: expected a material's name and {{",
            name.line
        );
        let mut definition = Definition { file: file.into(), statements: Vec::new(), stages: Vec::new() };
        let unclosed = || format!("line {}: {} has no }}", name.line, name.text);
        while statements(&mut tokens, &mut definition.statements).with_context(unclosed)?.opens() {
            let mut stage = Vec::new();
            let end = statements(&mut tokens, &mut stage).with_context(unclosed)?;
            ensure!(end.closes(), "line {}: a stage starts inside another", end.line);
            definition.stages.push(stage);
        }
        definitions.entry(without_extension(name.text)).or_insert(definition);
    }
    Ok(())
}

/// Reads up to the next brace, and returns that.
fn statements<'a>(
    tokens: &mut Peekable<impl Iterator<Item = Token<'a>>>,
    list: &mut Vec<Statement>,
) -> Option<Token<'a>> {
    loop {
        let first = tokens.next()?;
        if first.is_brace() {
            return Some(first);
        }
        let rest = std::iter::from_fn(|| tokens.next_if(|next| next.line == first.line && !next.is_brace()));
        let words = [first].into_iter().chain(rest).filter(|token| !matches!(token.text, "(" | ")"));
        list.push(Statement {
            line: first.line,
            words: words.map(|token| token.text.to_ascii_lowercase()).collect(),
        });
    }
}
