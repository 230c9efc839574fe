//! OpenSSL unloads a module with the last library context that uses it. This one stays, because it has a
//! fork handler and the kernel's random state, which each new load would otherwise map again.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
