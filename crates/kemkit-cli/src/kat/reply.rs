//! Answering one request, with only the library's public API.
//!
//! `checks/` compiles this file for other targets, so it uses nothing else of the command.

use anyhow::{Context, Result, anyhow, bail, ensure};
use base16ct::lower::encode_string as hex;
use kemkit::any::{Algorithm, DecapsulationKey, EncapsulationKey, EphemeralKey};
use kemkit::mkem::Setup;
use kemkit::{Error, RandomSource};
use serde_json::{Value, json};

/// The reply to a line, or to the failure to read one.
pub fn reply(line: Result<&[u8]>) -> Value {
    line.and_then(answer).unwrap_or_else(|error| json!({"error": format!("{error:#}")}))
}

/// JSON values have their own limit, because each takes far more memory than its text. A line has
/// room for about 10,000 keys.
const MAX_VALUES: usize = 1 << 15;

struct Request(Value);

impl Request {
    fn text(&self, field: &str) -> Result<&str> {
        self.0[field].as_str().with_context(|| format!("the request needs a string `{field}`"))
    }

    fn bytes(&self, field: &str) -> Result<Vec<u8>> {
        base16ct::mixed::decode_vec(self.text(field)?).map_err(|_| anyhow!("`{field}` is not hex"))
    }

    /// The key of `seed`, under the matrix of `rho` if there is one.
    fn seeded_key(&self, algorithm: Algorithm) -> Result<DecapsulationKey> {
        let seed = self.bytes("seed")?;
        Ok(match self.0.get("rho") {
            Some(_) => {
                Setup::from_matrix_seed(algorithm, &self.bytes("rho")?)?.key_from_seed(&seed)?
            }
            None if algorithm.is_multi_recipient() => {
                Setup::new(algorithm)?.key_from_seed(&seed)?
            }
            None => DecapsulationKey::from_seed(algorithm, &seed)?,
        })
    }

    /// Runs `encapsulate` on the bytes of `coins`.
    fn with_coins<T>(
        &self,
        encapsulate: impl FnOnce(&mut Replay) -> Result<T, Error>,
    ) -> Result<T> {
        let coins = self.bytes("coins")?;
        let mut rng = Replay { bytes: &coins, asked: 0 };
        let result = encapsulate(&mut rng);
        let (asked, given) = (rng.asked, coins.len());
        ensure!(asked <= given, "too few coins: expected {asked} bytes, got {given}");
        Ok(result?)
    }
}

/// Hands out given bytes as randomness, and counts how many are asked for.
struct Replay<'a> {
    bytes: &'a [u8],
    asked: usize,
}

impl RandomSource for Replay<'_> {
    fn fill(&mut self, out: &mut [u8]) -> Result<(), Error> {
        let start = self.asked;
        self.asked += out.len();
        out.copy_from_slice(self.bytes.get(start..self.asked).ok_or(Error::Randomness)?);
        Ok(())
    }
}

fn ephemeral_key(algorithm: Algorithm, seed: &[u8]) -> Result<EphemeralKey> {
    let mut rng = Replay { bytes: seed, asked: 0 };
    let key = EphemeralKey::generate_with_rng(algorithm, &mut rng);
    ensure!(
        rng.asked == seed.len(),
        "wrong seed size: expected {} bytes, got {}",
        rng.asked,
        seed.len()
    );
    Ok(key?)
}

fn answer(line: &[u8]) -> Result<Value> {
    let separators = line.iter().filter(|byte| matches!(byte, b',' | b'[' | b'{')).count();
    ensure!(separators <= MAX_VALUES, "the request has over {MAX_VALUES} values");
    let request = Request(serde_json::from_slice(line).context("the request is not JSON")?);
    let operation = match request.text("op")? {
        "keygen" => keygen,
        "encaps" if request.0.get("eks").is_some() => encaps_to_many,
        "encaps" => encaps,
        "decaps" => decaps,
        _ => bail!("unknown `op`: expected keygen, encaps or decaps"),
    };
    operation(request.text("alg")?.parse()?, &request)
}

fn keygen(algorithm: Algorithm, request: &Request) -> Result<Value> {
    if algorithm.is_single_use() {
        let key = ephemeral_key(algorithm, &request.bytes("seed")?)?;
        return Ok(json!({"ek": hex(key.encapsulation_key().as_bytes())}));
    }
    let key = request.seeded_key(algorithm)?;
    let mut reply = json!({"ek": hex(key.encapsulation_key().as_bytes())});
    if let Some(expanded) = key.to_expanded() {
        reply["dk"] = hex(&expanded).into();
    }
    Ok(reply)
}

fn encaps(algorithm: Algorithm, request: &Request) -> Result<Value> {
    let key = match (request.0.get("ek"), request.0.get("seed")) {
        (Some(_), _) => EncapsulationKey::from_bytes(algorithm, &request.bytes("ek")?)?,
        (None, Some(_)) if algorithm.is_single_use() => {
            ephemeral_key(algorithm, &request.bytes("seed")?)?.encapsulation_key()
        }
        (None, Some(_)) => request.seeded_key(algorithm)?.encapsulation_key(),
        (None, None) => bail!("the request needs `ek` or `seed`"),
    };
    let (ciphertext, secret) = request.with_coins(|rng| key.encapsulate_with_rng(rng))?;
    Ok(json!({"ct": hex(&ciphertext), "ss": hex(secret.as_bytes())}))
}

fn encaps_to_many(algorithm: Algorithm, request: &Request) -> Result<Value> {
    let parse = |ek: &Value| {
        let bytes = ek.as_str().and_then(|ek| base16ct::mixed::decode_vec(ek).ok());
        anyhow::Ok(EncapsulationKey::from_bytes(algorithm, &bytes.context("it is not hex")?)?)
    };
    let listed = request.0["eks"].as_array().context("`eks` is not an array")?.iter().enumerate();
    let keys = listed.map(|(index, ek)| parse(ek).with_context(|| format!("`eks`[{index}]")));
    let keys = keys.collect::<Result<Vec<_>>>()?;
    let setup = Setup::of(keys.first().ok_or(Error::NoRecipient)?)?;
    let (ciphertext, secret) = request.with_coins(|rng| setup.encapsulate_with_rng(&keys, rng))?;
    let slots = Value::from_iter((0..).map_while(|index| ciphertext.slot(index)).map(hex));
    Ok(json!({"shared": hex(ciphertext.shared()), "slots": slots, "ss": hex(secret.as_bytes())}))
}

fn decaps(algorithm: Algorithm, request: &Request) -> Result<Value> {
    let ciphertext = request.bytes("ct")?;
    let key = match (request.0.get("seed"), request.0.get("dk")) {
        (Some(_), None) if algorithm.is_single_use() => {
            let seed = request.bytes("seed")?;
            let secret = ephemeral_key(algorithm, &seed)?.decapsulate_implicit(&ciphertext)?;
            let explicit = ephemeral_key(algorithm, &seed)?.decapsulate(&ciphertext).ok();
            ensure!(
                explicit.iter().all(|same| *same == secret),
                "the two forms of decapsulation disagree"
            );
            return Ok(json!({"ss": hex(secret.as_bytes()), "accepted": explicit.is_some()}));
        }
        (Some(_), None) => request.seeded_key(algorithm)?,
        (None, Some(_)) => DecapsulationKey::from_expanded(algorithm, &request.bytes("dk")?)?,
        _ => bail!("the request needs either `seed` or `dk`"),
    };
    Ok(json!({"ss": hex(key.decapsulate(&ciphertext)?.as_bytes())}))
}
