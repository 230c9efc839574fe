# From the BIOS to 64-bit Rust, and the ways back in for system calls and single steps.

.section .boot, "ax"
.code16
.global boot
boot:
    xor %ax, %ax
    mov %ax, %ds
    mov %ax, %es
    mov %ax, %ss
    mov $0x7c00, %sp
    cld
    mov $rest_of_kernel, %si
    mov $0x42, %ah
    int $0x13
    cli

    # Tables at 0x1000, 0x2000 and 0x3000 map the first GiB onto itself, in 2 MiB pages.
    mov $0x1000, %di
    mov $0x0c00, %cx
    xor %eax, %eax
    rep stosl
    movl $0x2003, 0x1000
    movl $0x3003, 0x2000
    mov $0x3000, %di
    mov $0x83, %eax
1:  mov %eax, (%di)
    add $0x200000, %eax
    add $8, %di
    cmp $0x4000, %di
    jne 1b
    mov $0x1000, %eax
    mov %eax, %cr3

    mov $0x40620, %eax          # XSAVE, SSE and its exceptions, PAE
    mov %eax, %cr4
    mov $0xc0000080, %ecx
    mov $0x101, %eax            # long mode, and the syscall instruction
    xor %edx, %edx
    wrmsr
    lgdt segments_descriptor
    mov $0x80000033, %eax       # paging, protection, a native FPU
    mov %eax, %cr0
    ljmp $8, $long_mode

.code64
long_mode:
    xor %ecx, %ecx
    xor %edx, %edx
    mov $0xe7, %eax             # every register file up to AVX-512
    xsetbv
    mov $kernel_stack, %esp
    mov $24, %ax
    ltr %ax
    lidt gates_descriptor
    call start

rest_of_kernel:
    .word 16, 63, 0x7e00, 0
    .quad 1
segments:
    .quad 0, 0x00209a0000000000, 0x0000920000000000
    .word 103, task, 0x8900, 0, 0, 0, 0, 0
segments_descriptor:
    .word 39
    .long segments
.org 510
    .word 0xaa55

.set kernel_stack, 0x90000

# The program runs in ring 0 too, so a jump returns to it. It may be using its red zone.
.text
.global syscall_entry
syscall_entry:
    mov %rsp, kernel_stack
    mov $kernel_stack, %esp
    .irp register, rcx, r11, rdi, rsi, rdx, r8, r9, r10
    push %\register
    .endr
    mov %rax, %rcx
    call syscall
    .irp register, r10, r9, r8, rdx, rsi, rdi, r11, rcx
    pop %\register
    .endr
    mov kernel_stack, %rsp
    jmp *%rcx

# The debug exception is the only one with a gate. It switches stacks, for the red zone's sake.
gates_descriptor:
    .word 31
    .quad gates
gates:
    .quad 0, 0
    .word trap_entry, 8, 0x8e01, 0, 0, 0, 0, 0
task:
    .skip 36
    .quad kernel_stack
    .skip 60

# Calls the handler of SIGTRAP, with the registers where a ucontext_t has them.
trap_entry:
    pushq (%rsp)
    pushq 32(%rsp)
    .irp register, rcx, rax, rdx, rbx, rbp, rsi, rdi, r15, r14, r13, r12, r11, r10, r9, r8
    push %\register
    .endr
    lea -40(%rsp), %rdx
    sub $512, %rsp
    fxsave (%rsp)
    call *TRAP_HANDLER
    fxrstor (%rsp)
    add $512, %rsp
    .irp register, r8, r9, r10, r11, r12, r13, r14, r15, rdi, rsi, rbp, rbx, rdx, rax, rcx
    pop %\register
    .endr
    add $16, %rsp
    iretq
