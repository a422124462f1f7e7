ENTRY(boot)
SECTIONS {
    .text 0x08000100 : { *(.text*) *(.glue*) *(.v4_bx) *(.rodata*) }
    .table 0x08000C00 : { *(.table) }
    .copied 0x03001000 : AT(0x08000C00) { copied_to = .; *(.copied) }
    copied_from = LOADADDR(.copied);
    .after 0x08000C00 + SIZEOF(.table) + SIZEOF(.copied) : AT(ADDR(.after)) { *(.after) }
    .bss 0x03000000 (NOLOAD) : { *(.bss*) *(COMMON) }
    /DISCARD/ : { *(.ARM.*) *(.comment) }
}
