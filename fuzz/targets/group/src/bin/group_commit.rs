//! Commits and their parts, from someone who has every member's keys.

#![no_main]

use fuzz_group::insider::commit;
use fuzz_support::{fuzz_target, sow};

fuzz_target!(init: sow(commit::seeds()), |input: &[u8]| commit::run(input));
