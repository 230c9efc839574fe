//! kemkit and other implementations of HPKE open each other's messages. `interop/hpke` runs this.

mod exchange;
mod go;
mod rust;

fn main() {
    let program = std::env::args_os().nth(1).expect("usage: hpke-peers GO_PROGRAM");
    go::run(program.as_ref());
    rust::run();
}
