ENTRY(boot)
SECTIONS {
    .game 0x08080000 : { *(.boot) *game.o(.text* .rodata*) *(.glue*) *(.v4_bx) }
    .driver 0x08081000 : { *driver.o(.text*) *driver.o(.rodata*) }
    .bss 0x03000000 (NOLOAD) : { *(.bss*) *(COMMON) }
    /DISCARD/ : { *(.ARM.*) *(.comment) }
}
