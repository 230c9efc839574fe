//! The other implementations, each through its fastest calls. `bench` builds and starts this.

mod mlkem;
mod x25519;
mod xwing;

fn main() {
    let mut cases = Vec::new();
    match std::env::args().nth(1).as_deref() {
        Some("mlkem") => mlkem::fastest(&mut cases),
        Some("portable") => mlkem::portable(&mut cases),
        Some("xwing") => {
            mlkem::fastest(&mut cases);
            x25519::cases(&mut cases);
            xwing::cases(&mut cases);
        }
        other => panic!("no such suite: {other:?}"),
    }
    harness::serve(cases);
}
