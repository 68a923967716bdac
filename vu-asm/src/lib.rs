//! Assembler, scheduler and disassembler for the vector units.
