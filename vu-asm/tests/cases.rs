//! Sources that carry their own expectations.
//!
//! In `cases/`, `;=== name` starts a case. It must give the same bytes as the plain source after its `;---`,
//! and just the diagnostics that its lines name with `; error: text` or `; warning: text`. In `dvp-as/`, each
//! source has the bytes that dvp-as made of it.

use std::fs;
use std::path::{Path, PathBuf};

use vu_asm::{Diagnostic, Error, Options, Severity};

fn files(folder: &str) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(folder)).unwrap();
    let is_source = |path: &PathBuf| path.extension().is_some_and(|end| end == "vsm" || end == "vcl");
    entries.map(|entry| entry.unwrap().path()).filter(is_source)
}

fn check_diagnostics(source: &str, mut found: Vec<Diagnostic>) -> Result<(), String> {
    for (index, line) in source.lines().enumerate() {
        for (marker, severity) in [("; error: ", Severity::Error), ("; warning: ", Severity::Warning)] {
            let Some((_, text)) = line.split_once(marker) else { continue };
            let matches = |each: &Diagnostic| {
                let said = [&each.message].into_iter().chain(&each.notes).chain(&each.hint);
                (each.severity, each.location.line) == (severity, index + 1)
                    && said.into_iter().any(|said| said.contains(text))
            };
            let at = found.iter().position(matches);
            found.remove(at.ok_or_else(|| format!("no `{text}` among\n{}", Error::Source(found.clone())))?);
        }
    }
    found.first().map_or(Ok(()), |unexpected| Err(format!("unexpected {unexpected}")))
}

fn check(path: &Path, case: &str) -> Result<(), String> {
    let (source, plain) =
        case.split_once(";---\n").map_or((case, None), |(source, plain)| (source, Some(plain)));
    let assembly = match vu_asm::assemble(path, source, &Options::default()) {
        Ok(assembly) => assembly,
        Err(Error::Source(found)) => return check_diagnostics(source, found),
        Err(error) => return Err(error.to_string()),
    };
    check_diagnostics(source, assembly.warnings().to_vec())?;
    let Some(plain) = plain else { return Ok(()) };
    let expected =
        vu_asm::assemble("plain.vsm", plain, &Options::default()).map_err(|error| error.to_string())?;
    match assembly.bytes() == expected.bytes() {
        true => Ok(()),
        false => Err(format!("it gave\n{}", assembly.vsm())),
    }
}

#[test]
fn every_case_gives_its_bytes_and_diagnostics() {
    let (mut count, mut failures) = (0, String::new());
    for path in files("cases") {
        for case in fs::read_to_string(&path).unwrap().split(";=== ").skip(1) {
            let (name, case) = case.split_once('\n').unwrap();
            count += 1;
            failures
                .extend(check(&path, case).err().map(|why| format!("{}: {name}: {why}\n\n", path.display())));
        }
    }
    assert!(count > 0 && failures.is_empty(), "{failures}");
}

#[test]
fn every_instruction_is_encoded_as_dvp_as_does() {
    assert_ne!(files("dvp-as").count(), 0);
    for path in files("dvp-as") {
        let assembly = vu_asm::assemble_file(&path, &Options::default()).unwrap();
        assert!(assembly.bytes() == fs::read(path.with_extension("bin")).unwrap(), "{}", path.display());
    }
}
