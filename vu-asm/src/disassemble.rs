//! Microcode to source that assembles back to the same bytes.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::io;
use std::path::Path;

use object::{Object, ObjectSection, ObjectSymbol};
use ps2_hw::vu::{Dest, Immediate, Lower, LowerOp, Op, Operand, Pair, Row, Slot, Upper};

use crate::timing;

/// The column at which lower instructions start.
const WIDTH: usize = 36;

/// Disassembles microcode. `labels` gives names to byte addresses, and other branch targets get one made up.
/// A pair that no instructions would give back is written as `.word`, with what it would do in a comment.
pub fn disassemble(code: &[u8], labels: &BTreeMap<String, u32>) -> String {
    let (chunks, rest) = code.as_chunks();
    let pairs: Vec<_> = chunks.iter().map(|&bytes| Pair::from_bits(u64::from_le_bytes(bytes))).collect();
    let text = Text::new(&pairs, labels.iter().map(|(name, &address)| (name.as_str(), address as usize)), 0);
    let mut out = String::from("\t.vu\n");
    for index in 0..pairs.len() {
        text.write_labels(index, &mut out);
        writeln!(out, "\t{:72} ; {:04x}", text.pair(index), index * Pair::BYTES).ok();
    }
    text.write_labels(pairs.len(), &mut out);
    out.extend(rest.iter().map(|byte| format!("\t.byte {byte:#04x}\n")));
    out
}

/// Disassembles a file of raw microcode, or the `.vutext` section of an ELF file with its labels.
pub fn disassemble_file(path: impl AsRef<Path>) -> io::Result<String> {
    let bytes = crate::source::read(path.as_ref())?;
    if !bytes.starts_with(&object::elf::ELFMAG) {
        return Ok(disassemble(&bytes, &BTreeMap::new()));
    }
    let damaged = |error| io::Error::other(format!("the ELF file is damaged ({error})"));
    let file = object::File::parse(&*bytes).map_err(damaged)?;
    let section =
        file.section_by_name(".vutext").ok_or_else(|| io::Error::other("it has no .vutext section"))?;
    let labels = file.symbols().filter(|symbol| symbol.section_index() == Some(section.index())).filter_map(
        |symbol| {
            let name = crate::text::symbol(symbol.name().ok()?).ok().filter(|name| !name.starts_with('.'))?;
            Some((name.to_owned(), symbol.address().checked_sub(section.address())? as u32))
        },
    );
    Ok(disassemble(section.data().map_err(damaged)?, &labels.collect()))
}

/// The text of a program's pairs and labels.
pub struct Text<'a> {
    pairs: &'a [Pair],
    labels: BTreeMap<usize, Vec<String>>,
}

impl<'a> Text<'a> {
    /// The first pair is at `address`.
    pub fn new<'n>(pairs: &'a [Pair], named: impl Iterator<Item = (&'n str, usize)>, address: usize) -> Self {
        let mut labels: BTreeMap<usize, Vec<String>> = BTreeMap::new();
        for (name, at) in named {
            if let Some(offset) = at.checked_sub(address).filter(|offset| offset % Pair::BYTES == 0) {
                labels.entry(offset / Pair::BYTES).or_default().push(name.to_owned());
            }
        }
        for target in (0..pairs.len()).filter_map(|index| timing::target(pairs, index)) {
            labels
                .entry(target)
                .or_insert_with(|| vec![format!("pair_{:04x}", address + target * Pair::BYTES)]);
        }
        Self { pairs, labels }
    }

    pub fn labels(&self, index: usize) -> &[String] {
        self.labels.get(&index).map_or(&[], Vec::as_slice)
    }

    pub fn write_labels(&self, index: usize, out: &mut String) {
        out.extend(self.labels(index).iter().map(|name| format!("{name}:\n")));
    }

    pub fn pair(&self, index: usize) -> String {
        let pair = self.pairs[index];
        let (upper_word, lower_word) = (pair.upper.into_bits(), pair.lower.into_bits());
        let flags = Upper::new().with_i(true).with_e(true).with_m(true).with_d(true).with_t(true);
        let upper =
            pair.upper.decode().filter(|upper| is_canonical(upper.row, upper_word & !flags.into_bits()));
        let lower = match pair.lower.decode().filter(|lower| is_canonical(lower.row, lower_word)) {
            _ if pair.upper.i() => Some(format!("loi {lower_word:#010x}")),
            Some(lower) => {
                Some(match timing::target(self.pairs, index).and_then(|target| self.labels(target).last()) {
                    Some(name) => lower.row.display(lower_word).with_target(name).to_string(),
                    None => lower.to_string(),
                })
            }
            None => None,
        };
        match (upper, lower) {
            (Some(upper), Some(lower)) => format!("{upper:WIDTH$} {lower}"),
            _ => format!(".word {lower_word:#010x}, {upper_word:#010x} ; {pair}"),
        }
    }
}

/// Whether the assembler would write `word` for its instruction: it has fields, and nothing in unused bits.
fn is_canonical(row: &Row, word: u32) -> bool {
    let (fields, original) = (row.fields(word), Lower::from_bits(word));
    let mut rebuilt = Lower::from_bits(row.bits);
    if row.dest != Dest::None {
        rebuilt.set_dest(fields);
    }
    let mut bits = 0;
    for &operand in row.operands {
        let is_float = row.operand_fields(operand, word).is_some();
        bits |=
            operand.slot().map_or(0, |slot| slot.encode(slot.extract(word) % if is_float { 32 } else { 16 }));
        match operand {
            Operand::VfScalar(Slot::T) => rebuilt = rebuilt.with_ftf(original.ftf()),
            Operand::VfScalar(_) => rebuilt = rebuilt.with_fsf(original.fsf()),
            Operand::Constant(kind) => bits |= crate::syntax::significant_bits(row, word & kind.encode(-1)),
            Operand::BranchTarget | Operand::Offset(_) => bits |= word & Immediate::Imm11.encode(-1),
            _ => {}
        }
    }
    let most = if matches!(row.op, Op::Lower(LowerOp::Ilw | LowerOp::Ilwr)) { 1 } else { 4 };
    rebuilt.into_bits() | bits == word
        && (row.dest == Dest::None || (1..=most).contains(&fields.iter().count()))
}
