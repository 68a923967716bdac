//! Hardware registers.

use core::arch::asm;
use core::ptr::with_exposed_provenance_mut;

use ps2_hw::gs::Privileged;

/// Reads a 32-bit register.
///
/// # Safety
/// There must be a register at `address`.
#[inline]
pub unsafe fn read(address: u32) -> u32 {
    // SAFETY: the caller vouches for the address.
    unsafe { with_exposed_provenance_mut::<u32>(address as usize).read_volatile() }
}

/// Writes a 32-bit register.
///
/// # Safety
/// There must be a register at `address`, and what the write starts must not break memory in use.
#[inline]
pub unsafe fn write(address: u32, value: impl Into<u32>) {
    // SAFETY: the caller vouches for the address.
    unsafe { with_exposed_provenance_mut::<u32>(address as usize).write_volatile(value.into()) }
}

/// Writes one of the GS's privileged registers, which take 64 bits at once.
pub fn write_gs(register: Privileged, value: impl Into<u64>) {
    let value: u64 = value.into();
    // SAFETY: these registers cannot reach the EE's memory. The wide value lives only inside the block.
    unsafe {
        asm!(
            ".set push",
            ".set noat",
            ".set mips3",
            "ld {wide}, 0({value})",
            "sd {wide}, 0({address})",
            ".set pop",
            value = in(reg) &value,
            address = in(reg) register.address(),
            wide = out(reg) _,
            options(nostack),
        );
    }
}

/// Reads one of the GS's privileged registers. Only CSR and SIGLBLID can be read.
pub fn read_gs(register: Privileged) -> u64 {
    let mut value = 0;
    // SAFETY: as for `write_gs`.
    unsafe {
        asm!(
            ".set push",
            ".set noat",
            ".set mips3",
            "ld {wide}, 0({address})",
            "sd {wide}, 0({value})",
            ".set pop",
            value = in(reg) &mut value,
            address = in(reg) register.address(),
            wide = out(reg) _,
            options(nostack),
        );
    }
    value
}

/// Waits until every earlier store has left the EE's write buffers.
#[inline]
pub fn sync() {
    // SAFETY: `sync.l` only waits.
    unsafe { asm!(".word 0x0000000f", options(nostack)) };
}
