//! `--check`: what the checks found, in words, but for what the user allows.

mod allowance;

use std::collections::BTreeSet;
use std::fmt::Write;

use emu_core::{Finding, Machine, Site};

pub use self::allowance::{Allowance, hazard_named};
use crate::names::Names;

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
            allowances.iter().any(|allowance| allowance.covers(finding.hazard, &aliases))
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
