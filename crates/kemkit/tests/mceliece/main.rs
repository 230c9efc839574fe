//! Classic McEliece and McEliece-EtM, through the public API.

#![cfg(feature = "mceliece")]

/// Runs an expression with `$P` as each parameter set, and `$name` as its name.
macro_rules! for_each_set {
    (|$P:ident, $name:ident| $body:expr) => {
        for_each_set!(
            |$P, $name| $body,
            McEliece348864 McEliece348864f McEliece460896 McEliece460896f McEliece6688128
            McEliece6688128f McEliece6960119 McEliece6960119f McEliece8192128 McEliece8192128f
        )
    };
    (|$P:ident, $name:ident| $body:expr, $($set:ident)+) => {{$({
        type $P = kemkit::mceliece::$set;
        let $name = &stringify!($set).to_lowercase();
        $body;
    })+}};
}

#[cfg(feature = "hazmat")]
mod hazmat;
mod keys;
mod rejection;
mod vectors;
