//! Microcode as text.

/// Assembles `text` as the file `name`, and writes every form of the result.
pub fn assemble(name: &str, text: &str) {
    // The fuzzer must not pick files of the host's to read.
    if ["include", "incbin"].iter().any(|word| text.to_ascii_lowercase().contains(word)) {
        return;
    }
    let mut options = vu_asm::Options::default();
    options.relocatable = text.len() % 2 == 1;
    match vu_asm::assemble(name, text, &options) {
        Ok(assembly) => {
            assembly.warnings().iter().for_each(|warning| drop(warning.to_string()));
            _ = (assembly.listing(), assembly.vsm(), assembly.elf(), assembly.c(name), assembly.loops());
            _ = vu_asm::disassemble(assembly.bytes(), assembly.labels());
            assert!(vu_asm::SourceMap::from_json(&assembly.source_map().to_json()).is_ok());
        }
        Err(error) => assert!(error.to_string().contains("error")),
    }
}
