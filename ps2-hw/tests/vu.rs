//! The VU instruction table.

use ps2_hw::vu::*;

#[test]
fn every_row_decodes_to_itself() {
    for row in UPPER {
        assert_eq!(Upper::from_bits(row.bits).decode().map(|upper| upper.row), Some(row));
    }
    for row in LOWER.iter().filter(|row| row.op != Op::Lower(LowerOp::Nop)) {
        let word = Lower::from_bits(row.bits).with_dest(Fields::X);
        assert_eq!(word.decode().map(|lower| lower.row), Some(row));
    }
}

#[test]
fn macro_words_share_the_rows_and_ignore_unused_fields() {
    for (word, text) in [
        (0x4A25_03BD, "vsqrt Q, vf05x"),
        (0x4B8D_29FF, "vclipw.xyz vf05, vf13w"),
        (0x4BE2_08E8, "vadd.xyzw vf03, vf01, vf02"),
        (0x4A02_08F0, "viadd vi03, vi01, vi02"),
        (0x4A00_00B8, "vcallms 0x10"),
        (0x4A00_D839, "vcallmsr vi27"),
    ] {
        assert_eq!(MacroInstruction::decode(word).unwrap().to_string(), text);
    }
    assert_eq!(MacroInstruction::decode(0x4A00_06FC), None, "XGKICK has no macro form");
}

#[test]
fn mr32_reads_the_fields_that_rotate_into_dest() {
    let word = Lower::from_bits(LowerOp::Mr32.row().bits).with_fs(VfReg::from_bits(3));
    let access = word.with_dest(Fields::X | Fields::W).decode().unwrap().access();
    assert_eq!(access.vf_reads, [Some(VfAccess { register: VfReg::from_bits(3), fields: Fields::XY }), None]);
    assert_eq!(access.vf_write, None, "VF00 is never written");
}

#[test]
fn sqi_reads_and_steps_its_address_register() {
    let access = Lower::from_bits(0x8164_B37D).decode().unwrap().access();
    assert_eq!((access.vi_reads[0], access.vi_write), (Some(ViReg::from_bits(4)), Some(ViReg::from_bits(4))));
    assert_eq!((access.writes, access.fields), (Resources::MEMORY, !Fields::Y));
}
