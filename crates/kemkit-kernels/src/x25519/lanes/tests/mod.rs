//! The tests that need the kernels' insides. Those of whole products are in `tests/x25519.rs`.

mod arithmetic;
mod bounds;
mod interval;
