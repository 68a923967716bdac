//! What the routines for doubles share.

/// `global_asm!` for routines that use the EE's 64-bit registers and fill their own delay slots. They go together in a
/// section, so that they do not push each other out of the instruction cache.
macro_rules! wide_routines {
    ($code:literal, $($operands:tt)*) => {
        core::arch::global_asm!(
            r#".pushsection .text.hot_doubles, "ax", @progbits"#,
            ".set push",
            ".set mips3",
            ".set noreorder",
            $code,
            ".set pop",
            ".popsection",
            $($operands)*
        );
    };
}

pub(crate) use wide_routines;
