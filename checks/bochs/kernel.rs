//! Just enough of Linux to run one static, single-threaded program on an emulated CPU.
//!
//! The disk holds this kernel, and from sector 64 a tar archive: `program`, `arguments` and
//! `environment` (strings that end in NUL), and any files that the program opens.

#![no_std]
#![no_main]

use core::arch::{asm, global_asm};
use core::ffi::CStr;
use core::sync::atomic::{AtomicUsize, Ordering};
use core::{ptr, slice};

global_asm!(include_str!("boot.s"), options(att_syntax));

// Physical memory, which is mapped onto itself. The program is linked below the stack.
const STACK_TOP: usize = 0x0800_0000;
const ARCHIVE: usize = STACK_TOP;
const HEAP: usize = 0x1000_0000;
const MEMORY_END: usize = 0x3f00_0000;

const ENOENT: isize = -2;
const EAGAIN: isize = -11;
const ENOMEM: isize = -12;
const ENOSYS: isize = -38;

struct Process {
    heap: usize,
    /// What is left to read of the one open file.
    unread: &'static [u8],
    random: u64,
}

static mut PROCESS: Process = Process { heap: HEAP, unread: &[], random: 1 };

#[unsafe(no_mangle)]
static TRAP_HANDLER: AtomicUsize = AtomicUsize::new(0);

fn write_port(port: u16, bytes: &[u8]) {
    // SAFETY: the machine is ours, and no port that we write to touches memory.
    bytes.iter().for_each(|&byte| unsafe { asm!("out dx, al", in("dx") port, in("al") byte) });
}

fn print(bytes: &[u8]) {
    write_port(0xe9, bytes);
}

fn exit(success: bool) -> ! {
    print(if success { b"@@ success\n" } else { b"@@ failure\n" });
    loop {
        write_port(0x8900, b"Shutdown");
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    print(b"the kernel panicked\n");
    exit(false)
}

fn write_msr(register: u32, value: usize) {
    // SAFETY: the callers set the system call entry and the thread pointer.
    unsafe {
        asm!("wrmsr", in("ecx") register, in("eax") value as u32, in("edx") (value >> 32) as u32)
    }
}

/// The bytes at `address`.
fn memory(address: usize, len: usize) -> &'static mut [u8] {
    assert!(len == 0 || address != 0 && address + len <= MEMORY_END);
    // SAFETY: all of it is mapped, and there is one thread.
    unsafe { slice::from_raw_parts_mut(address.max(1) as *mut u8, len) }
}

fn number<const N: usize>(bytes: &[u8], at: usize) -> usize {
    bytes[at..at + N].iter().rev().fold(0, |value, &byte| value << 8 | usize::from(byte))
}

/// Reads sector `index` of the archive from the first ATA disk, to its place in memory.
fn load_sector(index: usize) -> &'static [u8] {
    let [low, middle, high, _] = (64 + index as u32).to_le_bytes();
    for (port, byte) in (0x1f2..).zip([1, low, middle, high, 0xe0, 0x20]) {
        write_port(port, &[byte]);
    }
    let sector = memory(ARCHIVE + 512 * index, 512);
    // SAFETY: it waits for the data, and reads 512 bytes into `sector`.
    unsafe {
        asm!("2: in al, dx", "test al, 8", "jz 2b", in("dx") 0x1f7, out("al") _);
        asm!("rep insw", in("dx") 0x1f0, inout("rdi") sector.as_mut_ptr() => _, inout("rcx") 256 => _);
    }
    sector
}

/// A member of the archive, loaded from the disk.
fn file(path: &[u8]) -> Option<&'static [u8]> {
    let mut index = 0;
    loop {
        let header = load_sector(index);
        let name = CStr::from_bytes_until_nul(header).ok().filter(|name| !name.is_empty())?;
        let len = header[124..135].iter().fold(0, |len, digit| 8 * len + usize::from(digit - b'0'));
        let contents = index + 1..index + 1 + len.div_ceil(512);
        if name.to_bytes() == path {
            contents.for_each(|sector| _ = load_sector(sector));
            return Some(memory(ARCHIVE + 512 * (index + 1), len));
        }
        index = contents.end;
    }
}

#[unsafe(no_mangle)]
extern "C" fn start() -> ! {
    unsafe extern "C" {
        fn syscall_entry();
    }
    write_msr(0xc000_0081, 8 << 32);
    write_msr(0xc000_0082, syscall_entry as *const () as usize);
    print(b"\n@@ start\n");

    let elf = file(b"program").unwrap();
    let (headers, count) = (&elf[number::<8>(elf, 32)..], number::<2>(elf, 56));
    for header in headers.chunks(56).take(count).filter(|header| number::<4>(header, 0) == 1) {
        let [offset, address, len] = [8, 16, 32].map(|at| number::<8>(header, at));
        memory(address, len).copy_from_slice(&elf[offset..offset + len]);
    }

    // The System V start-up stack: argc, argv, the environment, and the auxiliary vector.
    let strings = |name| {
        file(name).unwrap().split_inclusive(|&byte| byte == 0).map(|text| text.as_ptr() as usize)
    };
    // The program headers, the page size, and bytes for the stack protector.
    let auxiliary = [3, headers.as_ptr() as usize, 4, 56, 5, count, 6, 4096, 25, ARCHIVE, 0, 0];
    let words = [strings(b"arguments").count()].into_iter().chain(strings(b"arguments")).chain([0]);
    let stack = (STACK_TOP - 4096) as *mut usize;
    // SAFETY: there is one thread, the stack is mapped, and the entry point was just loaded.
    unsafe {
        for (i, word) in
            words.chain(strings(b"environment")).chain([0]).chain(auxiliary).enumerate()
        {
            stack.add(i).write(word);
        }
        asm!("mov rsp, {}", "jmp {}", in(reg) stack, in(reg) number::<8>(elf, 24), in("rdx") 0, options(noreturn))
    }
}

#[unsafe(no_mangle)]
extern "C" fn syscall(a: usize, b: usize, c: usize, call: usize) -> isize {
    // SAFETY: there is one thread, and no interrupt.
    let process = unsafe { ptr::addr_of_mut!(PROCESS).as_mut().unwrap() };
    let named_file = || file(CStr::from_bytes_until_nul(memory(a, 256)).unwrap().to_bytes());
    match call {
        // read
        0 => {
            let bytes = process.unread.split_off(..c.min(process.unread.len())).unwrap();
            memory(b, bytes.len()).copy_from_slice(bytes);
            bytes.len() as isize
        }
        // write
        1 => {
            print(memory(b, c));
            c as isize
        }
        // open
        2 => named_file().map_or(ENOENT, |contents| {
            process.unread = contents;
            3
        }),
        // stat, as far as whether a file exists
        4 => named_file().map_or(ENOENT, |_| 0),
        // mmap. Nothing is ever freed, so the memory is still zero.
        9 if process.heap + b > MEMORY_END => ENOMEM,
        9 => {
            let address = process.heap;
            process.heap += b.next_multiple_of(4096);
            address as isize
        }
        // rt_sigaction, for SIGTRAP
        13 if a == 5 => {
            TRAP_HANDLER.store(number::<8>(memory(b, 8), 0), Ordering::Relaxed);
            0
        }
        // clone. The test harness then runs each test on the main thread.
        56 => EAGAIN,
        // arch_prctl, to set the thread pointer
        158 => {
            write_msr(0xc000_0100, b);
            0
        }
        // gettid, set_tid_address
        186 | 218 => 1,
        // clock_gettime
        228 => {
            memory(b, 16).fill(0);
            0
        }
        // exit_group, tkill
        231 | 200 => exit(call == 231 && a == 0),
        // getrandom. It is not random, which tests do not need.
        318 => {
            for byte in memory(a, b) {
                process.random = process.random.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
                *byte = (process.random >> 56) as u8;
            }
            b as isize
        }
        // close, poll, mprotect, munmap, rt_sigaction, rt_sigprocmask, madvise, fcntl, sigaltstack
        3 | 7 | 10 | 11 | 13 | 14 | 28 | 72 | 131 => 0,
        _ => ENOSYS,
    }
}
