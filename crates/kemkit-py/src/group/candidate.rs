//! What `kemkit.group.Candidate` wraps.

use kemkit_handles::group::{Candidate, State};
use kemkit_handles::protect;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use super::member::GroupState;
use super::{Member, member, run};
use crate::arguments::{Bytes, parse_algorithm};
use crate::error::OrRaise;
use crate::memory::large_bytes;

#[pyclass(module = "kemkit._native")]
pub struct CandidateState(State<Candidate>);

#[pymethods]
impl CandidateState {
    #[staticmethod]
    fn generate(
        py: Python<'_>,
        algorithm: &str,
        name: &str,
        password: Option<Bytes>,
    ) -> PyResult<Self> {
        let algorithm = parse_algorithm(algorithm)?;
        run(py, || State::generate(algorithm, name, password.as_deref())).map(Self)
    }

    #[staticmethod]
    fn load(py: Python<'_>, state: Bytes, password: Option<Bytes>) -> PyResult<Self> {
        run(py, || State::load(&state, password.as_deref())).map(Self)
    }

    fn save<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let state = run(py, || self.0.save())?;
        protect(|| large_bytes(py, &state))
    }

    fn set_password(&mut self, py: Python<'_>, password: Option<Bytes>) -> PyResult<()> {
        run(py, || self.0.set_password(password.as_deref()))
    }

    fn close(&mut self) {
        self.0.close();
    }

    fn identity(&self) -> PyResult<Member> {
        Ok(member(self.0.get().or_raise()?.package().identity()))
    }

    fn package(&self) -> PyResult<Vec<u8>> {
        Ok(self.0.get().or_raise()?.package().to_bytes())
    }

    fn set_expiry(&mut self, py: Python<'_>, seconds: u64) -> PyResult<()> {
        run(py, || self.0.set_expiry(seconds))
    }

    fn create(&mut self, py: Python<'_>, arity: Option<usize>) -> PyResult<GroupState> {
        run(py, || self.0.create(arity)).map(GroupState)
    }

    fn join(&mut self, py: Python<'_>, welcome: Bytes, inviter: Bytes) -> PyResult<GroupState> {
        run(py, || self.0.join(&welcome, &inviter)).map(GroupState)
    }
}
