//! What `group.Group` wraps.

use kemkit_handles::group::{Change, Group, State};
use wasm_bindgen::prelude::*;

use super::{
    Result, bytes, call, ensure_room_for_tree, epoch, member, members, read, read_optional, record,
};
use crate::bytes::Bytes;

#[wasm_bindgen]
pub struct GroupState(pub(super) State<Group>);

fn describe(change: &Change) -> Result<JsValue> {
    let new_fingerprint = change.new_fingerprint.map(|new| bytes(&new)).transpose()?;
    Ok(record([
        ("author", member(&change.author)?),
        ("added", members(&change.added)?),
        ("removed", members(&change.removed)?),
        ("newFingerprint", new_fingerprint.into()),
    ]))
}

impl GroupState {
    /// Like [`call`], for work whose memory grows with the group, which gains `newcomers`.
    fn call_on_tree<T>(
        &mut self,
        newcomers: usize,
        body: impl FnOnce(&mut State<Group>) -> Result<T>,
    ) -> Result<T> {
        call(|| {
            ensure_room_for_tree(self.0.get()?.members().count().saturating_add(newcomers))?;
            body(&mut self.0)
        })
    }
}

#[wasm_bindgen]
impl GroupState {
    pub fn load(state: &Bytes, password: Option<Bytes>) -> Result<GroupState> {
        call(|| Ok(Self(State::load(&read(state)?, read_optional(password)?.as_deref())?)))
    }

    pub fn save(&mut self) -> Result<Bytes> {
        self.call_on_tree(0, |state| Ok(Bytes::new(&state.save()?)?))
    }

    #[wasm_bindgen(js_name = setPassword)]
    pub fn set_password(&mut self, password: Option<Bytes>) -> Result<()> {
        call(|| Ok(self.0.set_password(read_optional(password)?.as_deref())?))
    }

    /// All that takes no time to look up.
    pub fn summary(&self) -> Result<JsValue> {
        call(|| {
            let group = self.0.get()?;
            Ok(record([
                ("id", bytes(group.id())?),
                ("algorithm", group.algorithm().name().into()),
                ("arity", group.arity().into()),
                ("epoch", epoch(group.epoch())),
                ("identity", member(group.identity())?),
                ("pendingCommits", group.pending_commits().into()),
                ("lateEpochs", group.late_epochs().into()),
            ]))
        })
    }

    pub fn members(&self) -> Result<JsValue> {
        call(|| members(self.0.get()?.members()))
    }

    #[wasm_bindgen(js_name = leafOf)]
    pub fn leaf_of(&self, name: &str) -> Result<Option<u32>> {
        Ok(self.0.get()?.leaf_of(name))
    }

    #[wasm_bindgen(js_name = pendingRemovals)]
    pub fn pending_removals(&self) -> Result<Vec<String>> {
        call(|| Ok(self.0.pending_removals()?))
    }

    #[wasm_bindgen(js_name = setLateEpochs)]
    pub fn set_late_epochs(&mut self, epochs: usize) -> Result<()> {
        call(|| Ok(self.0.get_mut()?.set_late_epochs(epochs)?))
    }

    #[wasm_bindgen(js_name = publicState)]
    pub fn public_state(&mut self) -> Result<Bytes> {
        self.call_on_tree(0, |state| Ok(Bytes::new(&state.get()?.public_state())?))
    }

    pub fn add(&mut self, packages: Vec<Bytes>) -> Result<JsValue> {
        // A newcomer is in the commit too, and in its package.
        self.call_on_tree(packages.len().saturating_mul(2), |state| {
            let addition = state.add(&packages.iter().map(read).collect::<Result<Vec<_>>>()?)?;
            let (commit, welcome) = (bytes(&addition.commit)?, bytes(&addition.welcome)?);
            Ok(record([("commit", commit), ("welcome", welcome)]))
        })
    }

    pub fn remove(&mut self, names: Vec<String>) -> Result<Bytes> {
        self.call_on_tree(0, |state| Ok(Bytes::new(&state.get_mut()?.remove(names)?)?))
    }

    pub fn update(&mut self) -> Result<Bytes> {
        self.call_on_tree(0, |state| Ok(Bytes::new(&state.get_mut()?.update()?)?))
    }

    #[wasm_bindgen(js_name = replaceSigningKey)]
    pub fn replace_signing_key(&mut self) -> Result<Bytes> {
        self.call_on_tree(0, |state| Ok(Bytes::new(&state.get_mut()?.replace_signing_key()?)?))
    }

    #[wasm_bindgen(js_name = withdrawRemovals)]
    pub fn withdraw_removals(&mut self) -> Result<JsValue> {
        call(|| members(&self.0.get_mut()?.withdraw_removals()))
    }

    pub fn check(&mut self, commit: &Bytes) -> Result<JsValue> {
        call(|| describe(&self.0.check(&read(commit)?)?))
    }

    pub fn apply(&mut self, commit: &Bytes) -> Result<JsValue> {
        call(|| {
            let (change, applied) = self.0.apply(&read(commit)?)?;
            Ok(record([
                ("change", describe(&change)?),
                ("stillMembers", members(&applied.still_members)?),
                ("readmitted", members(&applied.readmitted)?),
                ("hasUnknownRemoval", applied.has_unknown_removal.into()),
            ]))
        })
    }

    pub fn seal(&mut self, text: &Bytes, associated_data: &Bytes) -> Result<Bytes> {
        call(|| Ok(Bytes::new(&self.0.get_mut()?.seal(&read(associated_data)?, &read(text)?)?)?))
    }

    pub fn open(&mut self, message: &Bytes) -> Result<JsValue> {
        call(|| {
            let received = self.0.get_mut()?.open(&read(message)?)?;
            Ok(record([
                ("sender", member(&received.sender)?),
                ("hasReplacedKey", received.has_replaced_key.into()),
                ("epoch", epoch(received.epoch)),
                ("associatedData", bytes(&received.associated_data)?),
                ("text", bytes(&received.text)?),
            ]))
        })
    }

    #[wasm_bindgen(js_name = exportSecret)]
    pub fn export(&self, label: &Bytes, context: &Bytes, length: usize) -> Result<Bytes> {
        call(|| Ok(Bytes::new(&self.0.export(&read(label)?, &read(context)?, length)?)?))
    }

    #[wasm_bindgen(js_name = askToLeave)]
    pub fn ask_to_leave(&self) -> Result<Bytes> {
        call(|| Ok(Bytes::new(&self.0.get()?.ask_to_leave()?)?))
    }

    #[wasm_bindgen(js_name = checkLeaveRequest)]
    pub fn check_leave_request(&self, request: &Bytes) -> Result<JsValue> {
        call(|| member(&self.0.get()?.check_leave_request(&read(request)?)?))
    }
}
