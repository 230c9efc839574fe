//! The tests that `checks/` also runs on other targets, and so keeps free of heavy dependencies.

mod batches;
mod frodo;
mod mceliece;
mod mlkem;
mod saber;
mod xwing;
