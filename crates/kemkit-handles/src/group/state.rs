//! A secret state that can be used up or wiped while its handle lives on.

use std::time::{Duration, UNIX_EPOCH};

use kemkit::any::Algorithm;
use kemkit_group::{Candidate, CandidateError, Group, StateKey, Welcome};
use zeroize::Zeroizing;

use super::error::{Class, Error};

/// A [`Candidate`] or a [`Group`]. It keeps the key of its password, so that it is never saved without one
/// by mistake, and hands that key on to the group that a candidate enters.
pub struct State<T> {
    /// The state, or the error for any use of it once it is gone.
    value: Result<T, Error>,
    key: Option<StateKey>,
}

/// What a candidate and a group have in common.
pub trait Saved: Sized {
    fn load(bytes: &[u8]) -> Result<Self, kemkit_group::Error>;
    fn save(&self) -> Zeroizing<Vec<u8>>;
}

impl Saved for Candidate {
    fn load(bytes: &[u8]) -> Result<Self, kemkit_group::Error> {
        Self::load(bytes)
    }

    fn save(&self) -> Zeroizing<Vec<u8>> {
        self.save()
    }
}

impl Saved for Group {
    fn load(bytes: &[u8]) -> Result<Self, kemkit_group::Error> {
        Self::load(bytes)
    }

    fn save(&self) -> Zeroizing<Vec<u8>> {
        self.save()
    }
}

impl<T: Saved> State<T> {
    /// Loads what [`save`](Self::save) made. With a password, it takes only a state under that password.
    pub fn load(bytes: &[u8], password: Option<&[u8]>) -> Result<Self, Error> {
        let key = password.map(|password| StateKey::derive(password, bytes)).transpose()?;
        let value = match &key {
            Some(key) => T::load(&key.decrypt(bytes)?),
            None => T::load(bytes),
        }?;
        Ok(Self { value: Ok(value), key })
    }

    /// The whole state, encrypted if it has a password.
    pub fn save(&self) -> Result<Zeroizing<Vec<u8>>, Error> {
        let saved = self.get()?.save();
        match &self.key {
            Some(key) => Ok(key.encrypt(&saved)?.into()),
            None => Ok(saved),
        }
    }

    /// Sets, changes or removes the password of the copies that are saved from now on.
    pub fn set_password(&mut self, password: Option<&[u8]>) -> Result<(), Error> {
        self.get()?;
        self.key = password.map(StateKey::new).transpose()?;
        Ok(())
    }

    /// The state, unless it is gone.
    pub fn get(&self) -> Result<&T, Error> {
        self.value.as_ref().map_err(Clone::clone)
    }

    /// Like [`get`](Self::get), to change it.
    pub fn get_mut(&mut self) -> Result<&mut T, Error> {
        self.value.as_mut().map_err(|error| error.clone())
    }

    /// Wipes the secrets.
    pub fn close(&mut self) {
        let closed =
            Error::new(Class::Closed, "closed", "this state has been wiped; load it again");
        *self = Self { value: Err(closed), key: None };
    }
}

impl State<Candidate> {
    /// Makes fresh keys.
    pub fn generate(
        algorithm: Algorithm,
        name: &str,
        password: Option<&[u8]>,
    ) -> Result<Self, Error> {
        let mut state = Self { value: Ok(Candidate::generate(algorithm, name)?), key: None };
        state.set_password(password).map(|()| state)
    }

    /// Signs the package again, to expire this many seconds after 1970 began.
    pub fn set_expiry(&mut self, seconds: u64) -> Result<(), Error> {
        // Every clock can hold this, and it is after the latest expiry, in the year 9999.
        const LATEST: u64 = 1 << 38;
        Ok(self.get_mut()?.set_expiry(UNIX_EPOCH + Duration::from_secs(seconds.min(LATEST)))?)
    }

    /// Starts a group of one.
    pub fn create(&mut self, arity: Option<usize>) -> Result<State<Group>, Error> {
        self.enter(|candidate| candidate.create(arity))
    }

    /// Enters a group, if the welcome is signed by the member with the fingerprint `inviter`.
    pub fn join(&mut self, welcome: &[u8], inviter: &[u8]) -> Result<State<Group>, Error> {
        self.get()?;
        let inviter = inviter.try_into().map_err(|_| {
            let message = format!("the inviter's fingerprint has 32 bytes, not {}", inviter.len());
            Error::new(Class::Refused, "invalid_fingerprint", message)
        })?;
        let welcome = Welcome::from_bytes(welcome)?;
        self.enter(|candidate| candidate.join(&welcome, inviter))
    }

    /// Uses the candidate up, unless `enter` fails.
    fn enter(
        &mut self,
        enter: impl FnOnce(Candidate) -> Result<Group, CandidateError>,
    ) -> Result<State<Group>, Error> {
        self.get()?;
        let message = "this candidate has entered a group; generate another for each group";
        let used_up = Err(Error::new(Class::UsedUp, "used_up", message));
        match enter(std::mem::replace(&mut self.value, used_up)?) {
            Ok(group) => Ok(State { value: Ok(group), key: self.key.take() }),
            Err(refusal) => {
                let error = refusal.error().clone();
                self.value = Ok(refusal.into_candidate());
                Err(error.into())
            }
        }
    }
}
