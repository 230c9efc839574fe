//! Every kind of state, from someone who has every member's keys.

#![no_main]

use fuzz_group::insider::state;
use fuzz_support::{fuzz_target, sow};

fuzz_target!(init: sow(state::seeds()), |input: &[u8]| state::run(input));
