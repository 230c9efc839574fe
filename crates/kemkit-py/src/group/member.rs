//! What `kemkit.group.Group` wraps.

use kemkit_handles::group::{Change, Group, State};
use kemkit_handles::protect;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use super::{Member, member, members, run};
use crate::arguments::Bytes;
use crate::error::OrRaise;
use crate::memory::large_bytes;

/// The author, those added, those removed, and the author's new fingerprint.
type ChangeFields = (Member, Vec<Member>, Vec<Member>, Option<[u8; 32]>);
/// Those who are still members, those readmitted, and whether an unknown removal was lost.
type Warnings = (Vec<Member>, Vec<Member>, bool);
/// The sender, whether it has replaced its key, the epoch, the associated data and the text.
type ReceivedFields<'py> = (Member, bool, u64, Vec<u8>, Bound<'py, PyBytes>);

fn fields(Change { author, added, removed, new_fingerprint }: Change) -> ChangeFields {
    (member(&author), members(&added), members(&removed), new_fingerprint)
}

#[pyclass(module = "kemkit._native")]
pub struct GroupState(pub State<Group>);

impl GroupState {
    fn get(&self) -> PyResult<&Group> {
        self.0.get().or_raise()
    }
}

#[pymethods]
impl GroupState {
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

    fn id(&self) -> PyResult<&[u8]> {
        Ok(self.get()?.id())
    }

    fn algorithm(&self) -> PyResult<&'static str> {
        Ok(self.get()?.algorithm().name())
    }

    fn arity(&self) -> PyResult<usize> {
        Ok(self.get()?.arity())
    }

    fn epoch(&self) -> PyResult<u64> {
        Ok(self.get()?.epoch())
    }

    fn identity(&self) -> PyResult<Member> {
        Ok(member(self.get()?.identity()))
    }

    fn members(&self) -> PyResult<Vec<Member>> {
        Ok(members(self.get()?.members()))
    }

    fn leaf_of(&self, name: &str) -> PyResult<Option<u32>> {
        Ok(self.get()?.leaf_of(name))
    }

    fn pending_commits(&self) -> PyResult<usize> {
        Ok(self.get()?.pending_commits())
    }

    fn pending_removals(&self) -> PyResult<Vec<String>> {
        self.0.pending_removals().or_raise()
    }

    fn late_epochs(&self) -> PyResult<usize> {
        Ok(self.get()?.late_epochs())
    }

    fn set_late_epochs(&mut self, py: Python<'_>, epochs: usize) -> PyResult<()> {
        run(py, || Ok(self.0.get_mut()?.set_late_epochs(epochs)?))
    }

    fn public_state(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        run(py, || Ok(self.0.get()?.public_state()))
    }

    fn add(&mut self, py: Python<'_>, packages: Vec<Bytes>) -> PyResult<(Vec<u8>, Vec<u8>)> {
        run(py, || self.0.add(&packages)).map(|addition| (addition.commit, addition.welcome))
    }

    fn remove(&mut self, py: Python<'_>, names: Vec<String>) -> PyResult<Vec<u8>> {
        run(py, || Ok(self.0.get_mut()?.remove(names)?))
    }

    fn update(&mut self, py: Python<'_>) -> PyResult<Vec<u8>> {
        run(py, || Ok(self.0.get_mut()?.update()?))
    }

    fn replace_signing_key(&mut self, py: Python<'_>) -> PyResult<Vec<u8>> {
        run(py, || Ok(self.0.get_mut()?.replace_signing_key()?))
    }

    fn withdraw_removals(&mut self) -> PyResult<Vec<Member>> {
        Ok(members(&self.0.get_mut().or_raise()?.withdraw_removals()))
    }

    fn check(&mut self, py: Python<'_>, commit: Bytes) -> PyResult<ChangeFields> {
        run(py, || self.0.check(&commit).map(fields))
    }

    fn apply(&mut self, py: Python<'_>, commit: Bytes) -> PyResult<(ChangeFields, Warnings)> {
        let (change, applied) = run(py, || self.0.apply(&commit))?;
        let (kept, readmitted) = (members(&applied.still_members), members(&applied.readmitted));
        Ok((fields(change), (kept, readmitted, applied.has_unknown_removal)))
    }

    fn seal<'py>(
        &mut self,
        py: Python<'py>,
        text: Bytes,
        associated_data: Bytes,
    ) -> PyResult<Bound<'py, PyBytes>> {
        large_bytes(py, &run(py, || Ok(self.0.get_mut()?.seal(&associated_data, &text)?))?)
    }

    fn open<'py>(&mut self, py: Python<'py>, message: Bytes) -> PyResult<ReceivedFields<'py>> {
        let opened = run(py, || Ok(self.0.get_mut()?.open(&message)?))?;
        let (sender, text) = (member(&opened.sender), protect(|| large_bytes(py, &opened.text))?);
        Ok((sender, opened.has_replaced_key, opened.epoch, opened.associated_data, text))
    }

    fn export<'py>(
        &self,
        py: Python<'py>,
        label: Bytes,
        context: Bytes,
        length: usize,
    ) -> PyResult<Bound<'py, PyBytes>> {
        protect(|| large_bytes(py, &self.0.export(&label, &context, length).or_raise()?))
    }

    fn ask_to_leave(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        run(py, || Ok(self.0.get()?.ask_to_leave()?))
    }

    fn check_leave_request(&self, py: Python<'_>, request: Bytes) -> PyResult<Member> {
        run(py, || Ok(member(&self.0.get()?.check_leave_request(&request)?)))
    }
}
