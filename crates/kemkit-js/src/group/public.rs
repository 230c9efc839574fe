//! What needs no secret: the delivery service, and reading what members send.

use kemkit_handles::group::{self, Commit, DeliveryService, Message, Package, Welcome};
use wasm_bindgen::prelude::*;

use super::{
    Result, bytes, call, ensure_room_for_tree, epoch, member, members, read, read_optional, record,
};
use crate::bytes::Bytes;

#[wasm_bindgen]
pub struct ServiceState(DeliveryService);

#[wasm_bindgen]
impl ServiceState {
    pub fn load(state: &Bytes) -> Result<ServiceState> {
        call(|| Ok(Self(DeliveryService::load(&read(state)?)?)))
    }

    pub fn save(&self) -> Result<Bytes> {
        call(|| {
            ensure_room_for_tree(self.0.members().count())?;
            Ok(Bytes::new(&self.0.save())?)
        })
    }

    pub fn id(&self) -> Result<Bytes> {
        Ok(Bytes::new(self.0.id())?)
    }

    pub fn epoch(&self) -> JsValue {
        epoch(self.0.epoch())
    }

    pub fn members(&self) -> Result<JsValue> {
        call(|| members(self.0.members()))
    }

    #[wasm_bindgen(js_name = leafOf)]
    pub fn leaf_of(&self, name: &str) -> Option<u32> {
        self.0.leaf_of(name)
    }

    pub fn accept(&mut self, commit: &Bytes, welcome: Option<Bytes>) -> Result<JsValue> {
        call(|| {
            let (commit, welcome) = (read(commit)?, read_optional(welcome)?);
            Ok(epoch(group::accept(&mut self.0, &commit, welcome.as_deref())?))
        })
    }

    pub fn part(&self, epoch: u32, leaf: u32) -> Result<Bytes> {
        call(|| Ok(Bytes::new(&self.0.part(epoch.into(), leaf)?)?))
    }

    #[wasm_bindgen(js_name = forgetThrough)]
    pub fn forget_through(&mut self, epoch: u32) {
        self.0.forget_through(epoch.into());
    }

    pub fn rewind(&mut self, public_state: &Bytes) -> Result<()> {
        call(|| Ok(self.0.rewind(&read(public_state)?)?))
    }

    #[wasm_bindgen(js_name = checkLeaveRequest)]
    pub fn check_leave_request(&self, request: &Bytes) -> Result<JsValue> {
        call(|| member(&self.0.check_leave_request(&read(request)?)?))
    }
}

#[wasm_bindgen(js_name = groupCut)]
pub fn cut(commit: &Bytes, leaves: &[u32]) -> Result<Vec<Bytes>> {
    call(|| {
        let commit = Commit::from_bytes(&read(commit)?)?;
        leaves.iter().map(|&leaf| Ok(Bytes::new(&commit.cut(leaf)?)?)).collect()
    })
}

#[wasm_bindgen(js_name = groupInspectPackage)]
pub fn inspect_package(input: &Bytes) -> Result<JsValue> {
    call(|| {
        let package = Package::from_bytes(&read(input)?)?;
        Ok(record([
            ("identity", member(package.identity())?),
            ("algorithm", package.algorithm().name().into()),
            ("seconds", group::expiry(&package).map(|seconds| seconds as f64).into()),
        ]))
    })
}

#[wasm_bindgen(js_name = groupInspectWelcome)]
pub fn inspect_welcome(welcome: &Bytes) -> Result<JsValue> {
    call(|| {
        let welcome = Welcome::from_bytes(&read(welcome)?)?;
        Ok(record([
            ("groupId", bytes(welcome.group_id())?),
            ("epoch", epoch(welcome.epoch())),
            ("inviter", member(welcome.inviter())?),
            ("members", members(welcome.members())?),
        ]))
    })
}

#[wasm_bindgen(js_name = groupInspectCommit)]
pub fn inspect_commit(commit: &Bytes) -> Result<JsValue> {
    call(|| {
        let commit = Commit::from_bytes(&read(commit)?)?;
        Ok(record([
            ("groupId", bytes(commit.group_id())?),
            ("epoch", epoch(commit.epoch())),
            ("authorLeaf", commit.author().into()),
            ("added", members(commit.added())?),
            ("removedLeaves", Vec::from_iter(commit.removed().map(JsValue::from)).into()),
        ]))
    })
}

#[wasm_bindgen(js_name = groupInspectMessage)]
pub fn inspect_message(message: &Bytes) -> Result<JsValue> {
    call(|| {
        let message = read(message)?;
        let message = Message::from_bytes(&message)?;
        Ok(record([
            ("groupId", bytes(message.group_id())?),
            ("epoch", epoch(message.epoch())),
            ("associatedData", bytes(message.associated_data())?),
        ]))
    })
}
