//! Each test runs on every back end. The `ml-dsa` crate is the independent implementation.

mod agreement;
mod edges;
mod residue;
