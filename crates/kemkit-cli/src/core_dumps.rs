//! Keeping keys out of core dumps. The command and the plugin share this file.

/// Neither step fails on an ordinary system. A sandbox that forbids them is no reason to stop.
pub fn turn_off() {
    #[cfg(unix)]
    let _ = rlimit::Resource::CORE.set(0, 0);
    // Linux ignores that limit when it pipes dumps to a program, such as systemd-coredump.
    #[cfg(target_os = "linux")]
    let _ = nix::sys::prctl::set_dumpable(false);
}
