//! `--junit`: the outcomes as JUnit XML.

use super::outcome::{Outcome, Totals, Verdict, describe};
use crate::html::escape;

pub fn render(outcomes: &[Outcome]) -> String {
    let totals = Totals::of(outcomes);
    let seconds = outcomes.iter().map(|outcome| outcome.time).sum::<std::time::Duration>().as_secs_f64();
    let counts =
        format!(r#"tests="{}" failures="{}" errors="0" time="{seconds:.3}""#, outcomes.len(), totals.failed);
    let (skipped, cases) = (totals.skipped + totals.known, outcomes.iter().map(case).collect::<String>());
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<testsuites {counts}>
  <testsuite name="xgkick" {counts} skipped="{skipped}">
{cases}  </testsuite>
</testsuites>
"#
    )
}

fn case(outcome: &Outcome) -> String {
    let body = match &outcome.verdict {
        Verdict::Passed { .. } => String::new(),
        Verdict::Failed(failures) => {
            let text = describe(failures);
            let headline = text.lines().next().unwrap_or_default();
            format!(r#"<failure message="{}">{}</failure>"#, escape(headline), escape(&text))
        }
        verdict => format!(r#"<skipped message="{}"/>"#, escape(&verdict.summary())),
    };
    let (folder, name) = outcome.name.rsplit_once('/').unwrap_or(("xgkick", &outcome.name));
    let (folder, name, seconds) = (escape(folder), escape(name), outcome.time.as_secs_f64());
    format!("    <testcase classname=\"{folder}\" name=\"{name}\" time=\"{seconds:.3}\">{body}</testcase>\n")
}
