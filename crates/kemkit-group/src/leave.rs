//! A member's request to leave.
//!
//! A commit cannot remove its own author, who knows the secrets that it makes. So the member asks, and
//! another one commits. The request names no epoch, so that it outlasts a commit that crosses it.

use kemkit::OsRandom;
use kemkit_wire::Writer;

use crate::format::{self, HEADER_LEN, hash, take_last};
use crate::leaf::read_name;
use crate::parameters::GroupId;
use crate::tree::Tree;
use crate::{Error, Group, Identity, Kind};

impl Group {
    /// Makes a signed request that another member remove this one.
    ///
    /// This member can read and send until that removal is applied. The request stays valid until then,
    /// or until this member replaces its signing key.
    pub fn ask_to_leave(&self) -> Result<Vec<u8>, Error> {
        let (identity, mut bytes) = (self.identity(), Kind::LeaveRequest.begin());
        bytes.extend(self.parameters.id);
        bytes.vector::<1>(identity.name().as_bytes());
        bytes.extend(identity.fingerprint());
        let signed = hash("leave", &[&bytes[HEADER_LEN..]]);
        bytes.extend(self.signer.sign(Kind::LeaveRequest, &signed, &mut OsRandom)?);
        format::close(&mut bytes);
        Ok(bytes)
    }

    /// Verifies a [request to leave](Self::ask_to_leave), and returns the member to [remove](Self::remove).
    pub fn check_leave_request(&self, request: &[u8]) -> Result<Identity, Error> {
        check(request, &self.parameters.id, &self.tree)
    }
}

pub fn check(request: &[u8], group: &GroupId, tree: &Tree) -> Result<Identity, Error> {
    let mut input = Kind::LeaveRequest.open(request)?;
    let signature = take_last(&mut input, Kind::LeaveRequest)?;
    let signed = hash("leave", &[input.rest()]);
    if input.array()? != group {
        return Err(Error::WrongGroup);
    }
    let (name, fingerprint) = (read_name(&mut input)?, *input.array()?);
    input.end()?;
    let leaf = tree.find(name).and_then(|index| tree.leaf(index));
    let member = &*leaf.ok_or_else(|| Error::NoSuchMember { name: name.into() })?.identity;
    if member.fingerprint() != fingerprint {
        return Err(Error::OutdatedRequest { name: name.into() });
    }
    member.verify(Kind::LeaveRequest, &signed, signature).map(|()| member.clone())
}
