//! What `group.Candidate` wraps.

use kemkit_handles::group::{Candidate, State};
use wasm_bindgen::prelude::*;

use super::member::GroupState;
use super::{Result, call, member, read, read_optional};
use crate::algorithm::from_code;
use crate::bytes::Bytes;

#[wasm_bindgen]
pub struct CandidateState(State<Candidate>);

#[wasm_bindgen]
impl CandidateState {
    pub fn generate(algorithm: u8, name: &str, password: Option<Bytes>) -> Result<CandidateState> {
        call(|| {
            let password = read_optional(password)?;
            Ok(Self(State::generate(from_code(algorithm)?, name, password.as_deref())?))
        })
    }

    pub fn load(state: &Bytes, password: Option<Bytes>) -> Result<CandidateState> {
        call(|| Ok(Self(State::load(&read(state)?, read_optional(password)?.as_deref())?)))
    }

    pub fn save(&self) -> Result<Bytes> {
        call(|| Ok(Bytes::new(&self.0.save()?)?))
    }

    #[wasm_bindgen(js_name = setPassword)]
    pub fn set_password(&mut self, password: Option<Bytes>) -> Result<()> {
        call(|| Ok(self.0.set_password(read_optional(password)?.as_deref())?))
    }

    pub fn identity(&self) -> Result<JsValue> {
        call(|| member(self.0.get()?.package().identity()))
    }

    #[wasm_bindgen(js_name = packageBytes)]
    pub fn package(&self) -> Result<Bytes> {
        call(|| Ok(Bytes::new(&self.0.get()?.package().to_bytes())?))
    }

    #[wasm_bindgen(js_name = setExpiry)]
    pub fn set_expiry(&mut self, seconds: f64) -> Result<()> {
        call(|| Ok(self.0.set_expiry(seconds as u64)?))
    }

    pub fn create(&mut self, arity: Option<usize>) -> Result<GroupState> {
        call(|| Ok(GroupState(self.0.create(arity)?)))
    }

    pub fn join(&mut self, welcome: &Bytes, inviter: &Bytes) -> Result<GroupState> {
        call(|| Ok(GroupState(self.0.join(&read(welcome)?, &read(inviter)?)?)))
    }
}
