//! Linux's randomness across forks, threads and signals, and on kernels that lack one way to it or another.
//!
//! A seccomp filter stands in for an old kernel. It binds only the thread that asks for it.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use std::collections::HashSet;
use std::ffi::c_int;
use std::io::{Read, Write};
use std::os::unix::thread::JoinHandleExt;
use std::process::Command;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::{env, fs, io, thread};

use kemkit_kernels::random::{Unavailable, fill};
use kemkit_testing::announce;

fn draw() -> u64 {
    let mut bytes = [0; 8];
    fill(&mut bytes).unwrap();
    u64::from_ne_bytes(bytes)
}

#[track_caller]
fn assert_distinct(values: impl IntoIterator<Item = u64>) {
    let mut seen = HashSet::from([0]);
    assert!(values.into_iter().all(|value| seen.insert(value)), "a value came twice");
}

/// Makes a system call fail with `errno`, on this thread and from now on.
fn refuse(call: libc::c_long, errno: c_int) {
    let step = |code: u32, jf, k| libc::sock_filter { code: code as u16, jt: 0, jf, k };
    let mut steps = [
        step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
        step(libc::BPF_JMP | libc::BPF_JEQ | libc::BPF_K, 1, call as u32),
        step(libc::BPF_RET | libc::BPF_K, 0, libc::SECCOMP_RET_ERRNO | errno as u32),
        step(libc::BPF_RET | libc::BPF_K, 0, libc::SECCOMP_RET_ALLOW),
    ];
    let filter = libc::sock_fprog { len: 4, filter: steps.as_mut_ptr() };
    // SAFETY: the kernel copies the filter, which has four steps.
    unsafe {
        assert_eq!(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1usize, 0usize, 0usize, 0usize), 0);
        assert_eq!(
            libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER as usize, &filter),
            0
        );
    }
}

/// Runs the calling test in a process of its own, which has drawn nothing yet.
fn in_a_new_process(test: impl FnOnce()) {
    const MARK: &str = "KEMKIT_TEST_IS_CHILD";
    if env::var_os(MARK).is_some() {
        return test();
    }
    let name = thread::current().name().unwrap().to_owned();
    let mut command = Command::new(env::current_exe().unwrap());
    let output = command.args(["--exact", &name]).env(MARK, "1").output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && report.contains(" 1 passed"), "{report}");
}

#[test]
fn each_length_is_filled_exactly() {
    for len in (0..300).chain([4096, 100_000]) {
        let (mut bytes, mut ever_set) = (vec![0; len + 2], vec![0; len + 2]);
        for _ in 0..8 {
            fill(&mut bytes[1..=len]).unwrap();
            ever_set.iter_mut().zip(&bytes).for_each(|(set, byte)| *set |= byte);
        }
        assert!(ever_set[0] == 0 && !ever_set[1..=len].contains(&0) && ever_set[len + 1] == 0);
    }
}

#[test]
fn a_recent_kernel_needs_no_system_call() {
    let release = fs::read_to_string("/proc/sys/kernel/osrelease").unwrap();
    let mut numbers = release.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse::<u32>);
    if (numbers.next(), numbers.next()) < (Some(6), Some(11)) {
        return announce("SKIPPED: this kernel's vDSO has no getrandom");
    }
    in_a_new_process(|| {
        // The kernel seeds a state at its first use, and again every minute, by a system call. If that
        // falls between these two draws, they are tried again.
        let attempt = || {
            [false, true].into_iter().all(|is_refused| {
                if is_refused {
                    refuse(libc::SYS_getrandom, libc::EIO);
                }
                fill(&mut [0; 64]).is_ok()
            })
        };
        assert!((0..5).any(|_| thread::spawn(attempt).join().unwrap()));
    });
}

#[test]
fn a_forked_child_repeats_nothing() {
    let (mut reader, mut writer) = io::pipe().unwrap();
    let mut values = vec![draw()];
    for _ in 0..20 {
        // This is the bare system call, so no handler of the C library's can help.
        // SAFETY: the child only draws, writes and exits, which takes no lock.
        let child = unsafe { libc::syscall(libc::SYS_fork) };
        let value = draw();
        if child == 0 {
            _ = writer.write_all(&value.to_ne_bytes());
            // SAFETY: the call has no preconditions.
            unsafe { libc::_exit(0) };
        }
        let (mut status, mut bytes) = (-1, [0; 8]);
        // SAFETY: `status` is writable.
        unsafe { libc::waitpid(child as libc::pid_t, &mut status, 0) };
        assert!(child > 0 && status == 0);
        reader.read_exact(&mut bytes).unwrap();
        values.extend([value, u64::from_ne_bytes(bytes)]);
    }
    assert_distinct(values);
}

#[test]
fn threads_repeat_nothing_even_as_they_start_and_exit() {
    static AT_EXIT: std::sync::Mutex<Vec<u64>> = std::sync::Mutex::new(Vec::new());
    struct DrawsWhenDropped;
    impl Drop for DrawsWhenDropped {
        fn drop(&mut self) {
            AT_EXIT.lock().unwrap().push(draw());
        }
    }
    thread_local!(static LOCAL: DrawsWhenDropped = const { DrawsWhenDropped });

    in_a_new_process(|| {
        let draw_many = || LOCAL.with(|_| Vec::from_iter((0..2000).map(|_| draw())));
        let threads = Vec::from_iter((0..100).map(|_| thread::spawn(draw_many)));
        let values = Vec::from_iter(threads.into_iter().flat_map(|thread| thread.join().unwrap()));
        let at_exit = AT_EXIT.lock().unwrap().clone();
        assert_eq!(at_exit.len(), 100);
        assert_distinct(values.into_iter().chain(at_exit));
    });
}

#[test]
fn a_signal_handler_may_draw_in_the_middle_of_a_draw() {
    const SIGNALS: usize = 100;
    static HANDLED: AtomicUsize = AtomicUsize::new(0);
    static VALUES: [AtomicU64; SIGNALS] = [const { AtomicU64::new(0) }; SIGNALS];
    extern "C" fn handler(_: c_int) {
        VALUES[HANDLED.load(Relaxed)].store(draw(), Relaxed);
        HANDLED.fetch_add(1, Release);
    }
    // SAFETY: the handler takes no lock.
    unsafe { libc::signal(libc::SIGUSR1, handler as *const () as libc::sighandler_t) };
    let drawing = thread::spawn(|| {
        let (mut values, mut bytes) = (Vec::new(), [0; 1 << 14]);
        while HANDLED.load(Acquire) < SIGNALS {
            fill(&mut bytes).unwrap();
            values.push(u64::from_ne_bytes(*bytes.last_chunk().unwrap()));
        }
        values
    });
    for sent in 0..SIGNALS {
        // SAFETY: the thread has not been joined.
        assert_eq!(unsafe { libc::pthread_kill(drawing.as_pthread_t() as _, libc::SIGUSR1) }, 0);
        while HANDLED.load(Acquire) == sent {
            thread::sleep(std::time::Duration::from_micros(50));
        }
    }
    let in_handlers = VALUES.iter().map(|value| value.load(Relaxed));
    assert_distinct(drawing.join().unwrap().into_iter().chain(in_handlers));
}

#[test]
fn without_memory_for_the_vdso_the_system_call_serves() {
    in_a_new_process(|| {
        let draws = || {
            refuse(libc::SYS_mmap, libc::EINVAL);
            [draw(), draw()]
        };
        assert_distinct(thread::spawn(draws).join().unwrap());
    });
}

#[test]
fn an_old_kernel_is_read_through_a_device_that_is_closed_again() {
    in_a_new_process(|| {
        let open_files = || fs::read_dir("/proc/self/fd").unwrap().count();
        let before = open_files();
        for errno in [libc::ENOSYS, libc::EPERM] {
            let draws = move || {
                refuse(libc::SYS_getrandom, errno);
                let values = [draw(), draw()];
                assert_eq!(open_files(), before);
                refuse(libc::SYS_open, libc::ENOENT);
                refuse(libc::SYS_openat, libc::ENOENT);
                assert_eq!(fill(&mut [0; 8]), Err(Unavailable));
                values
            };
            assert_distinct(thread::spawn(draws).join().unwrap());
        }
    });
}

#[test]
fn any_other_failure_is_reported() {
    in_a_new_process(|| {
        let result = thread::spawn(|| {
            refuse(libc::SYS_getrandom, libc::EIO);
            fill(&mut [0; 8])
        });
        assert_eq!(result.join().unwrap(), Err(Unavailable));
    });
}
