//! Steps through the code that valgrind cannot run, on several secrets. Each must execute the same
//! instructions and touch the same addresses.

#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod cases;
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod stepper;

fn main() {
    #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
    cases::check(kemkit_kernels::Backend::requested().expect("this CPU lacks that back end"));
    #[cfg(not(all(target_arch = "x86_64", target_os = "linux")))]
    println!("SKIPPED: it steps only on x86-64 Linux");
}
