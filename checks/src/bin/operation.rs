//! Repeats one operation on fixed inputs, so that an emulator can count its instructions.
//!
//! usage: operation ALGORITHM keygen|encaps|encaps-prepared|decaps ROUNDS

use std::error::Error;
use std::hint::black_box;

use kemkit::any::{EncapsulationKey, EphemeralKey};

/// Rounds differ a little, by how many candidates their matrices reject.
const MAX_ROUNDS: u8 = 4;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, algorithm, operation, rounds] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: operation ALGORITHM OPERATION ROUNDS".into());
    };
    kemkit::backend()?;
    let (algorithm, rounds): (_, u8) = (algorithm.parse()?, rounds.parse()?);
    if rounds > MAX_ROUNDS {
        return Err(format!("at most {MAX_ROUNDS} rounds").into());
    }
    // All inputs are made whatever the rounds, so that two runs differ by the operations alone.
    for round in 0..MAX_ROUNDS {
        let rng = &mut |bytes: &mut [u8]| bytes.fill(round);
        let key = EphemeralKey::generate_with_rng(algorithm, rng)?;
        let public = key.encapsulation_key().prepare();
        let (ciphertext, _) = public.encapsulate_with_rng(rng)?;
        match operation.as_str() {
            _ if round >= rounds => {}
            "keygen" => {
                black_box(EphemeralKey::generate_with_rng(algorithm, rng)?.encapsulation_key());
            }
            "encaps" => {
                let public = EncapsulationKey::from_bytes(algorithm, public.as_bytes())?;
                black_box(public.encapsulate_with_rng(rng)?);
            }
            "encaps-prepared" => _ = black_box(public.encapsulate_with_rng(rng)?),
            "decaps" => _ = black_box(key.decapsulate(&ciphertext)?),
            _ => return Err(format!("unknown operation {operation}").into()),
        }
    }
    Ok(())
}
