//! A delivery service for one group, without I/O and without a secret.

use std::collections::VecDeque;
use std::fmt;

use crate::format::{self, Digest, read_u64};
use crate::parameters::Parameters;
use crate::transition::{Transition, check_turn};
use crate::tree::Tree;
use crate::{Commit, Error, Group, Identity, Kind, Welcome, leave};

/// A server's view of a group: the public tree, and the commits that some member still needs.
///
/// It accepts one commit for each epoch, and cuts each member's part of it. It cannot tell whether a
/// commit's slots open or its confirmation tag is right, because those checks take a secret. If the
/// members refuse an accepted commit, it can [go back](Self::rewind).
///
/// ```
/// use kemkit_group::{Candidate, Commit, DeliveryService, Error};
///
/// let mut alice = Candidate::generate("mKEM-768-X25519".parse()?, "alice")?.create(None)?;
/// let mut service = DeliveryService::load(&alice.public_state())?;
///
/// let [first, rival] = [alice.update()?, alice.update()?].map(|bytes| Commit::from_bytes(&bytes));
/// service.accept(first?)?;
/// assert!(matches!(service.accept(rival?), Err(Error::PastEpoch { .. })));
///
/// let leaf = service.leaf_of("alice").ok_or("alice is a member")?;
/// assert!(alice.apply(&service.part(1, leaf)?)?.readmitted.is_empty());
/// service.forget_through(1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct DeliveryService {
    parameters: Parameters,
    tree: Tree,
    epoch: u64,
    seal: Digest,
    /// The commits of the latest epochs, oldest first. The last one started the current epoch.
    commits: VecDeque<Kept>,
}

struct Kept {
    commit: Commit,
    /// The epoch that the commit ended.
    ended: EpochId,
}

/// What tells an epoch from its rivals, and from a forger's claim to it. The seal alone is public.
#[derive(Clone, Copy, PartialEq, Eq)]
struct EpochId {
    seal: Digest,
    tree: Digest,
}

impl EpochId {
    fn new(seal: Digest, tree: &Tree) -> Self {
        Self { seal, tree: tree.draft().hash() }
    }
}

fn begin_public_state(parameters: &Parameters, epoch: u64, seal: &Digest, tree: &Tree) -> Vec<u8> {
    let mut bytes = Kind::PublicState.begin();
    bytes.extend(parameters.id);
    bytes.extend(epoch.to_be_bytes());
    bytes.extend(seal);
    tree.draft().write(&mut bytes);
    bytes
}

impl Group {
    /// The public tree of this epoch, from which a [`DeliveryService`] starts. It has no secret.
    pub fn public_state(&self) -> Vec<u8> {
        let mut bytes =
            begin_public_state(&self.parameters, self.epoch.number, &self.epoch.seal, &self.tree);
        format::close(&mut bytes);
        bytes
    }
}

impl DeliveryService {
    /// Loads a member's [public state](Group::public_state), or what [`save`](Self::save) made.
    ///
    /// It checks the tree as a joiner does, and that any kept commits lead to it. But anyone can make a group
    /// and list others in it by their packages, so take a public state only from someone who may set that
    /// group up.
    pub fn load(bytes: &[u8]) -> Result<Self, Error> {
        let mut input = Kind::PublicState.open(bytes)?;
        let parameters = Parameters::read(&mut input)?;
        let (epoch, seal) = (read_u64(&mut input)?, *input.array()?);
        let tree = Tree::read(&mut input, &parameters)?;
        let mut commits = VecDeque::new();
        while !input.is_empty() {
            let len = usize::try_from(read_u64(&mut input)?).map_err(|_| input.malformed())?;
            let commit = Commit::from_bytes(input.take(len)?)?;
            let ended = EpochId { seal: *commit.contents()?.0.body.follows, tree: *input.array()? };
            commits.push_back(Kept { commit, ended });
        }

        // Going back from the current epoch, each commit must be the one that the next names.
        let mut expected = (Some(epoch), seal);
        for Kept { commit, ended } in commits.iter().rev() {
            if (Some(commit.epoch()), commit.seal) != expected || commit.group_id() != parameters.id
            {
                return Err(input.malformed());
            }
            expected = (commit.epoch().checked_sub(1), ended.seal);
        }
        if tree.members().next().is_none() {
            return Err(input.malformed());
        }
        tree.draft().validate(&parameters, epoch)?;
        Ok(Self { parameters, tree, epoch, seal, commits })
    }

    /// The tree and the kept commits. Store this before telling an author that its commit was accepted.
    pub fn save(&self) -> Vec<u8> {
        let mut bytes = begin_public_state(&self.parameters, self.epoch, &self.seal, &self.tree);
        for Kept { commit, ended } in &self.commits {
            let commit = commit.to_bytes().expect("only whole commits of version 2 are kept");
            bytes.extend((commit.len() as u64).to_be_bytes());
            bytes.extend(commit);
            bytes.extend(ended.tree);
        }
        format::close(&mut bytes);
        bytes
    }

    /// Accepts a commit as the one for the next epoch, and keeps it. An error changes nothing.
    ///
    /// The commit must be signed by a member, follow the accepted ones, have valid keys and packages,
    /// and have a slot for every member. A rival that comes later gets [`Error::PastEpoch`].
    pub fn accept(&mut self, commit: Commit) -> Result<(), Error> {
        self.advance(commit, None)
    }

    /// Like [`accept`](Self::accept), for a commit that adds members. It accepts both or neither, so
    /// deliver the welcome exactly if this succeeds.
    ///
    /// The welcome must be from the commit's author, and have the tree that the commit makes. Any other
    /// would lead its joiners into an epoch that the group never has.
    pub fn accept_with_welcome(&mut self, commit: Commit, welcome: &Welcome) -> Result<(), Error> {
        self.advance(commit, Some(welcome))
    }

    fn advance(&mut self, commit: Commit, welcome: Option<&Welcome>) -> Result<(), Error> {
        let (head, ciphertexts) = commit.contents()?;
        check_turn(&head.body, &self.parameters, self.epoch, &self.seal)?;
        let Transition { tree, route, .. } =
            Transition::check(&head, &self.parameters, &self.tree, false)?;
        ciphertexts.check_recipients(&route)?;
        if let Some(welcome) = welcome {
            let started = EpochId { seal: commit.seal, tree: tree.hash() };
            if (welcome.group_id(), welcome.epoch()) != (self.id(), commit.epoch())
                || EpochId::new(welcome.seal(), &welcome.tree) != started
            {
                return Err(Error::WrongWelcome);
            }
        }
        let ended = EpochId::new(self.seal, &self.tree);
        self.tree.apply(tree.into_changes());
        (self.epoch, self.seal) = (commit.epoch(), commit.seal);
        self.commits.push_back(Kept { commit, ended });
        Ok(())
    }

    /// Goes back to the epoch of a member's [public state](Group::public_state), and drops the commits
    /// after it. This is the way out when the members refuse an accepted commit. Bar its author until it
    /// has been removed.
    ///
    /// The state must be of an accepted epoch, whose next commit is still kept. Any member who did apply
    /// a dropped commit is left in a fork, so do not rewind on the word of one member.
    pub fn rewind(&mut self, public_state: &[u8]) -> Result<(), Error> {
        let Self { parameters, tree, epoch, seal, .. } = Self::load(public_state)?;
        if parameters.id != self.parameters.id {
            return Err(Error::WrongGroup);
        }
        let accepted =
            self.id_of(epoch).ok_or(Error::EpochNotKept { epoch, current: self.epoch })?;
        if accepted != EpochId::new(seal, &tree) {
            return Err(Error::Forked);
        }
        self.commits.retain(|kept| kept.commit.epoch() <= epoch);
        (self.tree, self.epoch, self.seal) = (tree, epoch, seal);
        Ok(())
    }

    /// The part of the commit that started `epoch`, for the member who was at `leaf` before it.
    ///
    /// Note a member's [leaf](Self::leaf_of) when it joins. Once it has been removed, its name has no
    /// leaf, and it still needs its last parts.
    pub fn part(&self, epoch: u64, leaf: u32) -> Result<Vec<u8>, Error> {
        let kept =
            self.starting(epoch).ok_or(Error::EpochNotKept { epoch, current: self.epoch })?;
        kept.commit.cut(leaf)
    }

    /// Drops the commits that started `epoch` and those before it. Call it once every member has them,
    /// because no member can skip an epoch.
    pub fn forget_through(&mut self, epoch: u64) {
        self.commits.drain(..self.commits.partition_point(|kept| kept.commit.epoch() <= epoch));
    }

    /// Like [`Group::check_leave_request`].
    pub fn check_leave_request(&self, request: &[u8]) -> Result<Identity, Error> {
        leave::check(request, &self.parameters.id, &self.tree)
    }

    /// The group's identifier.
    pub fn id(&self) -> &[u8] {
        &self.parameters.id
    }

    /// The epoch that the last accepted commit started.
    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    /// All members, in the order of their leaves.
    pub fn members(&self) -> impl Iterator<Item = &Identity> {
        self.tree.members()
    }

    /// Like [`Group::leaf_of`].
    pub fn leaf_of(&self, name: &str) -> Option<u32> {
        self.tree.find(name).map(|leaf| leaf.0)
    }

    fn starting(&self, epoch: u64) -> Option<&Kept> {
        self.commits
            .get(self.commits.binary_search_by_key(&epoch, |kept| kept.commit.epoch()).ok()?)
    }

    fn id_of(&self, epoch: u64) -> Option<EpochId> {
        if epoch == self.epoch {
            return Some(EpochId::new(self.seal, &self.tree));
        }
        self.starting(epoch.checked_add(1)?).map(|kept| kept.ended)
    }
}

impl fmt::Debug for DeliveryService {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("DeliveryService").field("epoch", &self.epoch))
            .field("commits", &self.commits.len())
            .finish_non_exhaustive()
    }
}
