//! Messages and requests to leave, from someone who has every member's keys.

#![no_main]

use fuzz_group::insider::message;
use fuzz_support::{fuzz_target, sow};

fuzz_target!(init: sow(message::seeds()), |input: &[u8]| message::run(input));
