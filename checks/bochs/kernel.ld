ENTRY(boot)
SECTIONS {
    . = 0x7c00;
    .image : { KEEP(*(.boot)) *(.text*) *(.rodata*) *(.got*) *(.data*) *(.bss*) }
    /DISCARD/ : { *(.eh_frame*) *(.comment) }
}
ASSERT(SIZEOF(.image) <= 64 * 512, "the boot sector loads 64 sectors")
