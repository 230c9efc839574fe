//! Timed cases, and running them in another process, which can be built with other flags.

use std::hint::black_box;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{cell::RefCell, rc::Rc};

/// Calls in one sample. Each has a key of its own, unless the case says otherwise.
pub const KEYS: usize = 32;

/// How long a core is left idle before a cold call.
const IDLE: Duration = Duration::from_millis(2);

static IS_COLD: AtomicBool = AtomicBool::new(false);

/// Makes each later sample one call on a core that has been idle, as a quiet server's is, or warm again.
pub fn set_cold(is_cold: bool) {
    IS_COLD.store(is_cold, Ordering::Relaxed);
}

fn is_cold() -> bool {
    IS_COLD.load(Ordering::Relaxed)
}

/// Seed number `i`: distinct, and the same in every process.
pub fn seed<const N: usize>(i: usize) -> [u8; N] {
    std::array::from_fn(|j| (i + 37 * j) as u8)
}

/// One implementation of one operation.
pub struct Case {
    pub scheme: String,
    pub operation: String,
    pub implementation: String,
    /// What the time includes of randomness and parsing.
    pub includes: String,
    /// Takes a sample, in nanoseconds per operation.
    pub sample: Box<dyn FnMut() -> f64>,
}

/// Nanoseconds per call of `call` on each input, dropping its result included. A cold sample takes only
/// the first input.
pub fn time<T, R>(inputs: impl IntoIterator<Item = T>, mut call: impl FnMut(T) -> R) -> f64 {
    let mut inputs = inputs.into_iter();
    let limit = if is_cold() { 1 } else { usize::MAX };
    if is_cold() {
        std::thread::sleep(IDLE);
    }
    let (start, mut calls) = (Instant::now(), 0);
    for input in inputs.by_ref().take(limit) {
        black_box(&call(black_box(input)));
        calls += 1;
    }
    start.elapsed().as_nanos() as f64 / f64::from(calls)
}

/// Adds the cases of one implementation of one scheme.
pub struct Suite<'a> {
    pub cases: &'a mut Vec<Case>,
    pub scheme: &'a str,
    pub implementation: &'a str,
}

impl Suite<'_> {
    /// A case that calls `call` once on each of `inputs`.
    pub fn each<T: 'static, R>(
        &mut self,
        operation: &str,
        includes: &str,
        inputs: impl IntoIterator<Item = T>,
        mut call: impl FnMut(&T) -> R + 'static,
    ) {
        let inputs: Vec<T> = inputs.into_iter().collect();
        self.custom(operation, includes, move || time(&inputs, &mut call));
    }

    /// A case that takes its own samples.
    pub fn custom(
        &mut self,
        operation: &str,
        includes: &str,
        mut sample: impl FnMut() -> f64 + 'static,
    ) {
        let mut is_slow = false;
        self.cases.push(Case {
            scheme: self.scheme.to_owned(),
            operation: operation.to_owned(),
            implementation: self.implementation.to_owned(),
            includes: includes.to_owned(),
            sample: Box::new(move || {
                // A first pass refills the caches after the other cases, unless that is negligible.
                if !is_slow {
                    is_slow = sample() > 1e6;
                }
                sample()
            }),
        });
    }
}

/// Lists `cases` on stdout, then answers each line on stdin with a sample. A line has the case's
/// index, and whether the sample is cold.
pub fn serve(mut cases: Vec<Case>) {
    for case in &cases {
        println!("{}\t{}\t{}\t{}", case.scheme, case.operation, case.implementation, case.includes);
    }
    println!();
    for line in io::stdin().lines() {
        let line = line.unwrap();
        let (index, is_cold) = line.split_once(' ').unwrap();
        set_cold(is_cold.parse().unwrap());
        println!("{}", (cases[index.parse::<usize>().unwrap()].sample)());
    }
}

/// The cases of a program that calls [`serve`]. It ends when they are dropped.
pub fn remote_cases(program: &mut Command) -> Vec<Case> {
    #[expect(clippy::zombie_processes, reason = "the child lasts as long as this process")]
    let child = program.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut replies = BufReader::new(child.stdout.unwrap()).lines().map(Result::unwrap);
    let listing: Vec<_> = replies.by_ref().take_while(|line| !line.is_empty()).collect();
    assert!(!listing.is_empty(), "{program:?} has no cases");

    let pipes = Rc::new(RefCell::new((child.stdin.unwrap(), replies)));
    let cases = listing.iter().enumerate().map(|(index, line)| {
        let fields: Vec<_> = line.split('\t').map(str::to_owned).collect();
        let [scheme, operation, implementation, includes] = fields.try_into().unwrap();
        let pipes = Rc::clone(&pipes);
        let sample = Box::new(move || {
            let (requests, replies) = &mut *pipes.borrow_mut();
            requests.write_all(format!("{index} {}\n", is_cold()).as_bytes()).unwrap();
            replies.next().expect("the peers' process died").parse().unwrap()
        });
        Case { scheme, operation, implementation, includes, sample }
    });
    cases.collect()
}
