//! A KEMTLS client, against a peer that has the keys and sends anything.

#![no_main]

use fuzz_kemtls::{Side, script};
use fuzz_support::{fuzz_target, sow};

fuzz_target!(init: sow(script::seeds(Side::Client)), |input: &[u8]| {
    script::play(Side::Client, input);
});
