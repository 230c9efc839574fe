//! What needs no secret: the delivery service, and reading what members send.

use kemkit_handles::group::{self, Commit, DeliveryService, Message, Package, Welcome};
use pyo3::prelude::*;

use super::{Member, member, members, run};
use crate::arguments::Bytes;
use crate::error::OrRaise;

/// The group, the epoch, the author's leaf, those added, and the leaves of those removed.
type CommitFields = (Vec<u8>, u64, u32, Vec<Member>, Vec<u32>);

#[pyclass(module = "kemkit._native")]
pub struct ServiceState(DeliveryService);

#[pymethods]
impl ServiceState {
    #[staticmethod]
    fn load(py: Python<'_>, state: Bytes) -> PyResult<Self> {
        run(py, || Ok(Self(DeliveryService::load(&state)?)))
    }

    fn save(&self, py: Python<'_>) -> Vec<u8> {
        py.detach(|| self.0.save())
    }

    fn id(&self) -> &[u8] {
        self.0.id()
    }

    fn epoch(&self) -> u64 {
        self.0.epoch()
    }

    fn members(&self) -> Vec<Member> {
        members(self.0.members())
    }

    fn leaf_of(&self, name: &str) -> Option<u32> {
        self.0.leaf_of(name)
    }

    fn accept(&mut self, py: Python<'_>, commit: Bytes, welcome: Option<Bytes>) -> PyResult<u64> {
        run(py, || group::accept(&mut self.0, &commit, welcome.as_deref()))
    }

    fn part(&self, epoch: u64, leaf: u32) -> PyResult<Vec<u8>> {
        self.0.part(epoch, leaf).map_err(group::Error::from).or_raise()
    }

    fn forget_through(&mut self, epoch: u64) {
        self.0.forget_through(epoch);
    }

    fn rewind(&mut self, py: Python<'_>, public_state: Bytes) -> PyResult<()> {
        run(py, || Ok(self.0.rewind(&public_state)?))
    }

    fn check_leave_request(&self, py: Python<'_>, request: Bytes) -> PyResult<Member> {
        run(py, || Ok(member(&self.0.check_leave_request(&request)?)))
    }
}

#[pyfunction]
pub fn cut(py: Python<'_>, commit: Bytes, leaves: Vec<u32>) -> PyResult<Vec<Vec<u8>>> {
    run(py, || group::cut(&commit, &leaves))
}

#[pyfunction]
pub fn inspect_package(
    py: Python<'_>,
    package: Bytes,
) -> PyResult<(Member, &'static str, Option<u64>)> {
    let package = run(py, || Ok(Package::from_bytes(&package)?))?;
    Ok((member(package.identity()), package.algorithm().name(), group::expiry(&package)))
}

#[pyfunction]
pub fn inspect_welcome(
    py: Python<'_>,
    welcome: Bytes,
) -> PyResult<(Vec<u8>, u64, Member, Vec<Member>)> {
    run(py, || {
        let welcome = Welcome::from_bytes(&welcome)?;
        let (inviter, members) = (member(welcome.inviter()), members(welcome.members()));
        Ok((welcome.group_id().into(), welcome.epoch(), inviter, members))
    })
}

#[pyfunction]
pub fn inspect_commit(py: Python<'_>, commit: Bytes) -> PyResult<CommitFields> {
    run(py, || {
        let commit = Commit::from_bytes(&commit)?;
        let (added, removed) = (members(commit.added()), commit.removed().collect());
        Ok((commit.group_id().into(), commit.epoch(), commit.author(), added, removed))
    })
}

#[pyfunction]
pub fn inspect_message(py: Python<'_>, message: Bytes) -> PyResult<(Vec<u8>, u64, Vec<u8>)> {
    run(py, || {
        let message = Message::from_bytes(&message)?;
        Ok((message.group_id().into(), message.epoch(), message.associated_data().into()))
    })
}
