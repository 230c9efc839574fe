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
/// commit's slots open or its confirmation tag is right, because those checks take a secret.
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
    commits: VecDeque<Commit>,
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
    /// It checks the tree as a joiner does. But anyone can make a group and list others in it by their
    /// packages, so take a public state only from someone who may set that group up.
    pub fn load(bytes: &[u8]) -> Result<Self, Error> {
        let mut input = Kind::PublicState.open(bytes)?;
        let parameters = Parameters::read(&mut input)?;
        let (epoch, seal) = (read_u64(&mut input)?, *input.array()?);
        let tree = Tree::read(&mut input, &parameters)?;
        let mut commits = VecDeque::new();
        while !input.is_empty() {
            let len = usize::try_from(read_u64(&mut input)?).map_err(|_| input.malformed())?;
            commits.push_back(Commit::from_bytes(input.take(len)?)?);
        }

        // Going back from the current epoch, each commit must be the one that the next names.
        let mut expected = (Some(epoch), seal);
        for commit in commits.iter().rev() {
            let body = commit.contents()?.0.body;
            if (Some(body.epoch), commit.seal) != expected || *body.group != parameters.id {
                return Err(input.malformed());
            }
            expected = (body.epoch.checked_sub(1), *body.follows);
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
        for commit in &self.commits {
            let commit = commit.to_bytes().expect("only whole commits of version 2 are kept");
            bytes.extend((commit.len() as u64).to_be_bytes());
            bytes.extend(commit);
        }
        format::close(&mut bytes);
        bytes
    }

    /// Accepts a commit as the one for the next epoch, and keeps it. An error changes nothing.
    ///
    /// The commit must be signed by a member, follow the accepted ones, have valid keys and packages,
    /// and have a slot for every member. A rival that comes later gets [`Error::PastEpoch`].
    pub fn accept(&mut self, commit: Commit) -> Result<(), Error> {
        let (head, ciphertexts) = commit.contents()?;
        check_turn(&head.body, &self.parameters, self.epoch, &self.seal)?;
        let Transition { tree, route, .. } =
            Transition::check(&head, &self.parameters, &self.tree, false)?;
        ciphertexts.check_recipients(&route)?;
        self.tree.apply(tree.into_changes());
        (self.epoch, self.seal) = (commit.epoch(), commit.seal);
        self.commits.push_back(commit);
        Ok(())
    }

    /// The part of the commit that started `epoch`, for the member who was at `leaf` before it.
    pub fn part(&self, epoch: u64, leaf: u32) -> Result<Vec<u8>, Error> {
        self.commit(epoch).ok_or(Error::EpochNotKept { epoch, current: self.epoch })?.cut(leaf)
    }

    /// Drops the commits that started `epoch` and those before it. Call it once every member has them,
    /// because no member can skip an epoch.
    pub fn forget_through(&mut self, epoch: u64) {
        self.commits.drain(..self.commits.partition_point(|commit| commit.epoch() <= epoch));
    }

    /// Whether a welcome is from the accepted commit of its epoch, which must be the current one or a
    /// kept one. Any other welcome leads its joiners into an epoch that the group never has.
    pub fn has_accepted(&self, welcome: &Welcome) -> bool {
        let kept = self.commit(welcome.epoch()).map(|commit| commit.seal);
        let seal = if welcome.epoch() == self.epoch { Some(self.seal) } else { kept };
        welcome.group_id() == self.id() && seal == Some(welcome.seal())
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

    fn commit(&self, epoch: u64) -> Option<&Commit> {
        self.commits.get(self.commits.binary_search_by_key(&epoch, Commit::epoch).ok()?)
    }
}

impl fmt::Debug for DeliveryService {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("DeliveryService").field("epoch", &self.epoch))
            .field("commits", &self.commits.len())
            .finish_non_exhaustive()
    }
}
