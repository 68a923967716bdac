//! `--check`: what the checks found, in words, but for what the user allows.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::str::FromStr;

use emu_core::{Finding, Hazard, Machine, Site};

use crate::names::Names;

/// A hazard that does not count: anywhere, or at some places.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Allowance {
    hazard: Hazard,
    /// A symbol, a microprogram's label or an address, in which `*` stands for any text.
    place: Option<String>,
}

pub fn hazard_named(name: &str) -> Result<Hazard, String> {
    Hazard::from_name(name).ok_or_else(|| {
        let names: Vec<_> = Hazard::ALL.iter().map(|hazard| hazard.name()).collect();
        format!("there is no hazard {name:?}; there are {}", names.join(", "))
    })
}

impl FromStr for Allowance {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, place) = text.split_once(':').map_or((text, None), |(name, place)| (name, Some(place)));
        if place == Some("") {
            return Err("a symbol must follow the colon".into());
        }
        Ok(Self { hazard: hazard_named(name)?, place: place.map(String::from) })
    }
}

impl TryFrom<String> for Allowance {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

fn matches(pattern: &str, name: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = name.strip_prefix(first).and_then(|name| name.strip_suffix(last));
    inner
        .and_then(|inner| middle.split('*').try_fold(inner, |left, part| Some(left.split_once(part)?.1)))
        .is_some()
}

/// What a site is called in an [`Allowance`], the best first.
fn aliases(site: &Site, names: &Names) -> Vec<String> {
    match site {
        &Site::Ee { pc } => names
            .function(pc)
            .map(|(name, _)| name.into())
            .into_iter()
            .chain([format!("{pc:#010x}")])
            .collect(),
        Site::Vu { pc, micro, .. } => {
            let label = names.pair(micro, *pc).and_then(|pair| Some(pair.label()?.0.to_owned()));
            label.into_iter().chain([format!("{:#06x}", 8 * pc)]).collect()
        }
        _ => Vec::new(),
    }
}

fn describe(site: &Site, names: &Names) -> String {
    match site {
        &Site::Ee { pc } => names.describe(pc),
        Site::Vu { unit, pc, micro } => {
            let source = names.pair(micro, *pc).map_or(String::new(), |pair| format!(" ({pair})"));
            format!("VU{} {:#06x}{source}", *unit as u8, 8 * pc)
        }
        _ => String::new(),
    }
}

pub struct Verdict {
    /// Those that are not allowed, errors first.
    findings: Vec<Finding>,
    allowed: usize,
}

impl Verdict {
    pub fn of(machine: &Machine, allowances: &[Allowance], names: &Names) -> Self {
        let is_allowed = |finding: &Finding| {
            let sites = [&finding.site].into_iter().chain(finding.related.as_ref().map(|(_, site)| site));
            let aliases: Vec<_> = sites.flat_map(|site| aliases(site, names)).collect();
            let covers = |place: &String| aliases.iter().any(|alias| matches(place, alias));
            allowances.iter().any(|allowance| {
                allowance.hazard == finding.hazard && allowance.place.as_ref().is_none_or(covers)
            })
        };
        let (allowed, mut findings): (Vec<_>, Vec<_>) = machine.findings().into_iter().partition(is_allowed);
        findings.sort_by_key(|finding| (!finding.hazard.is_error(), finding.hazard));
        Self { findings, allowed: allowed.len() }
    }

    pub fn has_errors(&self) -> bool {
        self.findings.iter().any(|finding| finding.hazard.is_error())
    }

    /// How it differs from the hazards that a test expects; or, if it expects nothing, from having no error.
    pub fn differences(&self, expected: Option<&[String]>) -> Option<String> {
        let Some(expected) = expected else { return self.has_errors().then(|| self.summary()) };
        let found: BTreeSet<_> = self.findings.iter().map(|finding| finding.hazard.name()).collect();
        let expected: BTreeSet<_> = expected.iter().map(String::as_str).collect();
        (found != expected).then(|| {
            format!("the hazards are {:?}, not {:?}", Vec::from_iter(found), Vec::from_iter(expected))
        })
    }

    /// Each finding; and after the last of each kind, its cure.
    pub fn explain(&self, names: &Names) -> String {
        let mut text = String::new();
        for kind in self.findings.chunk_by(|a, b| a.hazard == b.hazard) {
            let hazard = kind[0].hazard;
            let severity = if hazard.is_error() { "error" } else { "warning" };
            _ = writeln!(text, "{severity}[{hazard}]: {}", hazard.about());
            for Finding { site, detail, related, frame, count, .. } in kind {
                let times = if *count == 1 { "once,".into() } else { format!("{count} times, first") };
                _ = writeln!(text, "  at {}: {times} in frame {frame}\n    {detail}", describe(site, names));
                text.extend(
                    related.iter().map(|(part, site)| format!("    {part} {}\n", describe(site, names))),
                );
            }
            let alias = aliases(&kind[0].site, names).swap_remove(0).replace('\'', "*");
            _ = writeln!(text, "  cure: {}\n  to let it pass: --allow '{hazard}:{alias}'\n", hazard.cure());
        }
        text
    }

    pub fn summary(&self) -> String {
        let errors = self.findings.iter().filter(|finding| finding.hazard.is_error()).count();
        let counted = |count, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let found = match (errors, self.findings.len() - errors) {
            (0, 0) => "clean".into(),
            (errors, warnings) => format!("{}, {}", counted(errors, "error"), counted(warnings, "warning")),
        };
        let allowed = if self.allowed == 0 { String::new() } else { format!(" ({} allowed)", self.allowed) };
        format!("check: {found}{allowed}")
    }
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn a_star_stands_for_any_text() {
        for (pattern, name, expected) in [
            ("main", "main", true),
            ("main", "main2", false),
            ("gsKit_*", "gsKit_init", true),
            ("*::send", "dma::send", true),
            ("a*a", "a", false),
            ("a*b*c", "axxbyyc", true),
            ("a*b*c", "axxc", false),
        ] {
            assert_eq!(matches(pattern, name), expected, "{pattern} {name}");
        }
    }
}
