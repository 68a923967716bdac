/* One segment, just above the megabyte that the kernel keeps. */
ENTRY(_start)
EXTERN(_start __libc_at_exit)

PHDRS { program PT_LOAD FLAGS(7); }

SECTIONS {
  . = 0x00100000;
  .text : {
    KEEP(*(.text._start))
    /* The GL library's common paths, together, so that they do not push each other out of the cache. */
    *(.text.hot_strips) *(.text.hot_doubles)
    *(.text.hot_objects) *(.text.hot) *(.text.hot_textures) *(.text.hot_arrays) *(.text.hot_bitmaps)
    *(.text .text.*)
  } :program
  .rodata : ALIGN(64) { *(.rodata .rodata.*) }
  .init_array : ALIGN(4) {
    __init_array_start = .;
    KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) .init_array))
    __init_array_end = .;
  }
  .fini_array : ALIGN(4) {
    __fini_array_start = .;
    KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*) .fini_array))
    __fini_array_end = .;
  }
  .data : ALIGN(64) { *(.data .data.*) _gp = .; *(.sdata .sdata.*) *(.got) }
  .bss : ALIGN(64) {
    __bss_start = .;
    *(.sbss .sbss.* .bss .bss.* COMMON)
    . = ALIGN(64);
    __bss_end = .;
  }
  ASSERT(__bss_end <= 0x01f00000, "the program does not fit in the console's 32 MB beside its stack")

  /DISCARD/ : { *(.MIPS.abiflags .reginfo .pdr .eh_frame .eh_frame_hdr .comment) }
}
