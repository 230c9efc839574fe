//! Records each instruction of a call, with the CPU's trap flag.

use std::arch::asm;
use std::collections::BTreeMap;
use std::ffi::{c_int, c_void};

use iced_x86::{Decoder, DecoderOptions, Instruction, Mnemonic, OpKind, Register};

const TRAP_FLAG: u8 = 8;
/// AVX2's ladders side by side take about 750,000. The log must also fit below the stack in Bochs.
const MAX_STEPS: usize = 850_000;

/// The order in which Linux saves them for a signal handler.
const SAVED: [Register; 17] = {
    use Register::*;
    [R8, R9, R10, R11, R12, R13, R14, R15, RDI, RSI, RBP, RBX, RDX, RAX, RCX, RSP, RIP]
};

type Registers = [u64; SAVED.len()];

static mut LOG: [Registers; MAX_STEPS] = [[0; _]; _];
static mut LOGGED: usize = 0;

/// What one instruction shows to a cache or a branch predictor.
#[derive(PartialEq)]
pub struct Step {
    pub instruction: u64,
    stack: u64,
    operands: [u64; 2],
}

extern "C" fn on_trap(_: c_int, _: *mut c_void, context: &libc::ucontext_t) {
    // SAFETY: there is one thread, and it leaves the log alone while it is stepped.
    unsafe {
        LOG[LOGGED] = std::array::from_fn(|i| context.uc_mcontext.gregs[i] as u64);
        LOGGED += 1;
    }
}

#[inline(never)]
pub fn trace(call: &dyn Fn()) -> Vec<Step> {
    // SAFETY: zeros are a valid `sigaction`, the handler has SA_SIGINFO's signature, and the assembly
    // changes only the trap flag.
    let log = unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        (action.sa_sigaction, action.sa_flags) = (on_trap as *const () as usize, libc::SA_SIGINFO);
        assert_eq!(libc::sigaction(libc::SIGTRAP, &action, std::ptr::null_mut()), 0);
        LOGGED = 0;
        asm!("pushfq", "bts qword ptr [rsp], {}", "popfq", const TRAP_FLAG);
        call();
        asm!("pushfq", "btr qword ptr [rsp], {}", "popfq", const TRAP_FLAG);
        &LOG[..LOGGED]
    };
    let mut decoded = BTreeMap::new();
    let steps = log.iter().map(|registers @ &[.., stack, instruction]| {
        let operands =
            addresses(decoded.entry(instruction).or_insert_with(|| decode(instruction)), registers);
        Step { instruction, stack, operands }
    });
    steps.collect()
}

fn decode(address: u64) -> Instruction {
    // SAFETY: code is readable, and more code follows whatever is traced.
    let bytes = unsafe { std::slice::from_raw_parts(address as *const u8, 15) };
    let instruction = Decoder::with_ip(64, bytes, address, DecoderOptions::NONE).decode();
    assert!(!instruction.is_invalid(), "unknown instruction at {address:#x}");
    instruction
}

fn addresses(instruction: &Instruction, registers: &Registers) -> [u64; 2] {
    let mut addresses = [0; 2];
    // These have the form of an access, and make none.
    if matches!(instruction.mnemonic(), Mnemonic::Lea | Mnemonic::Nop) {
        return addresses;
    }
    let value = |register, _, _| match register {
        Register::CS | Register::DS | Register::ES | Register::FS | Register::SS => Some(0),
        _ => SAVED.iter().position(|&saved| saved == register).map(|i| registers[i]),
    };
    let in_memory = (0..instruction.op_count()).filter(|&operand| {
        let kind = instruction.op_kind(operand);
        matches!(kind, OpKind::Memory | OpKind::MemorySegRSI | OpKind::MemoryESRDI)
    });
    for (address, operand) in addresses.iter_mut().zip(in_memory) {
        *address = instruction
            .virtual_address(operand, 0, value)
            .expect("an address from a register that is not logged, as in a gather");
    }
    addresses
}
