//! Welcomes and packages, from someone who has every member's keys.

#![no_main]

use fuzz_group::insider::welcome;
use fuzz_support::{fuzz_target, sow};

fuzz_target!(init: sow(welcome::seeds()), |input: &[u8]| welcome::run(input));
