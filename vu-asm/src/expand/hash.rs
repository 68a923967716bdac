//! Lines that begin with `#`: the C preprocessor's directives and vclpp's. Any other is a comment.

use super::Expander;
use super::macros::Macro;
use crate::diagnostic::{Fault, Report, Result};
use crate::source::Line;
use crate::text;

const DIRECTIVES: &[&str] = &[
    "include",
    "define",
    "undef",
    "if",
    "ifdef",
    "ifndef",
    "elif",
    "else",
    "endif",
    "error",
    "warning",
    "pragma",
    "macro",
    "endmacro",
    "vuprog",
    "endvuprog",
];

/// Whether `text`, which begins with `#`, may be a directive.
pub fn is_hash_directive(text: &str) -> bool {
    DIRECTIVES.contains(&text::head(&text[1..]).0)
}

/// `# if the vertex is clipped` is a comment, though `# if DEBUG` is not. What tells them apart is that prose
/// has two words in a row, and that no macro is named in lower case after a space.
fn is_prose(text: &str) -> bool {
    let (word, operand) = text::head(text);
    let (first, rest) = text::head(operand);
    text.starts_with(char::is_whitespace)
        && match word {
            "define" => !first.contains(|c: char| c.is_ascii_uppercase() || c == '_'),
            "include" => !operand.starts_with(['"', '<']),
            "if" | "elif" | "ifdef" | "ifndef" | "undef" => {
                operand.is_empty()
                    || first != "defined" && !first.is_empty() && rest.starts_with(text::is_word)
            }
            "else" | "endif" => !operand.is_empty(),
            "pragma" => false,
            _ => !operand.starts_with('"'),
        }
}

/// A header that is shared with C may have declarations among its macros.
pub fn drop_c_declarations(lines: &mut Vec<Line>) {
    const STARTS: &[&str] = &[
        "typedef",
        "struct",
        "union",
        "enum",
        "class",
        "namespace",
        "extern",
        "static",
        "const",
        "inline",
        "void",
        "int",
        "unsigned",
        "float",
    ];
    let (mut is_inside, mut depth) = (false, 0_usize);
    lines.retain(|line| {
        let text = line.text.trim_start();
        is_inside |= STARTS.contains(&text::head(text).0);
        if !is_inside || text.starts_with('#') {
            return true;
        }
        // To the assembler, all from the first semicolon on was a comment.
        let code = line.source().split("//").next().unwrap_or_default();
        depth = (depth + code.matches('{').count()).saturating_sub(code.matches('}').count());
        is_inside = depth > 0 || !code.contains([';', '}']);
        false
    });
}

impl Expander {
    pub(super) fn hash_directive(&mut self, line: &Line, report: &mut Report) -> Result<()> {
        let text = &line.text.trim_start()[1..];
        let (word, operand) = text::head(text);
        let (conditions, defines) = (&mut self.conditions, &mut self.defines);
        match word {
            _ if is_prose(text) => {}
            "if" => conditions.open(line, || defines.condition(operand))?,
            "ifdef" => conditions.open(line, || Ok(defines.contains(text::symbol(operand)?)))?,
            "ifndef" => conditions.open(line, || Ok(!defines.contains(text::symbol(operand)?)))?,
            "elif" => conditions.alternative(|| defines.condition(operand))?,
            "else" => conditions.otherwise()?,
            "endif" => conditions.close()?,
            _ if !conditions.active() => {}
            "define" => defines.define(operand)?,
            "undef" => defines.remove(operand),
            "include" if operand.starts_with(['"', '<']) => self.include(operand, line)?,
            "include" => self.include(&self.defines.expand(operand)?, line)?,
            "error" => return Err(Fault::new(text::unquote(operand))),
            "warning" => report.warning(line, Fault::new(text::unquote(operand))),
            "pragma" if operand == "once" => self.once.extend(line.file.path.canonicalize()),
            "macro" => {
                let body = self.body(&["#macro"], &["#endmacro"])?;
                self.define_macro(Macro::vclpp(operand, body)?);
            }
            "endmacro" => return Err(Fault::new("no `#macro` is open here")),
            _ => {}
        }
        Ok(())
    }
}
