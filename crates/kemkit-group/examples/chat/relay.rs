//! The relay: a `DeliveryService`, and a mailbox for each fingerprint. It holds no secret.

use std::collections::{HashMap, VecDeque};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::thread;

use kemkit_group::{
    Commit, DEFAULT_LATE_EPOCHS, DeliveryService, Error, Message, Package, Welcome,
};

use crate::wire::{self, Reply, Result};

const DONE: Reply = Reply::Ok(Vec::new());
const NO_GROUP: &str = "no group has been created here";

#[derive(Default)]
pub struct Relay {
    pub service: Option<DeliveryService>,
    mailboxes: HashMap<[u8; 32], Mailbox>,
}

#[derive(Default)]
struct Mailbox {
    /// The owner's package, until somebody claims it.
    package: Option<Vec<u8>>,
    /// `None` before the owner's welcome, and after its removal.
    membership: Option<Membership>,
    /// The number of the first piece of mail in `queue`.
    first: u64,
    queue: VecDeque<Mail>,
}

struct Membership {
    leaf: u32,
    /// The epoch in which it joined.
    since: u64,
    leave_request: Option<Vec<u8>>,
}

enum Mail {
    /// The owner's part of a commit, which is cut when it is fetched.
    Part { epoch: u64, leaf: u32 },
    /// A message or a welcome. All its recipients share one copy.
    Bytes(Arc<[u8]>),
}

/// Answers requests for ever. They are handled one at a time, which gives all mail one order.
pub fn serve(listener: &TcpListener, relay: &Mutex<Relay>) {
    let handle = |request: &[&[u8]]| relay.lock().expect("no request panics").handle(request);
    thread::scope(|scope| {
        // A connection that fails, or that gets no thread, is dropped. Its member sees the error.
        for stream in listener.incoming().flatten() {
            let _ = thread::Builder::new().spawn_scoped(scope, || wire::answer(stream, handle));
        }
    });
}

impl Relay {
    fn handle(&mut self, request: &[&[u8]]) -> Result<Reply> {
        match *request {
            [b"create", state] => self.create(state),
            [b"publish", package] => self.publish(package),
            [b"claim", owner] => self.claim(owner),
            [b"commit", commit, welcome] => self.commit(commit, welcome),
            [b"say", sender, message] => self.say(sender, message),
            [b"leave", request] => self.leave(request),
            [b"fetch", owner, number] => self.fetch(owner, u64::from_be_bytes(number.try_into()?)),
            _ => Err("there is no such request".into()),
        }
    }

    fn mailbox(&mut self, owner: &[u8]) -> Result<&mut Mailbox> {
        Ok(self.mailboxes.get_mut(owner).ok_or("nobody here has that fingerprint")?)
    }

    fn create(&mut self, state: &[u8]) -> Result<Reply> {
        if self.service.is_some() {
            return Err("this relay already has a group".into());
        }
        let service = self.service.insert(DeliveryService::load(state)?);
        for member in service.members() {
            let mailbox = self.mailboxes.entry(member.fingerprint()).or_default();
            mailbox.membership = Membership::of(service, member.name());
        }
        Ok(DONE)
    }

    fn publish(&mut self, package: &[u8]) -> Result<Reply> {
        let owner = Package::from_bytes(package)?.identity().fingerprint();
        // Rule 3: publishing a package again does not bring it back once it has been handed out.
        let mailbox = Mailbox { package: Some(package.into()), ..Mailbox::default() };
        self.mailboxes.entry(owner).or_insert(mailbox);
        Ok(DONE)
    }

    fn claim(&mut self, owner: &[u8]) -> Result<Reply> {
        // Rule 3: each package is handed out once.
        let package = self.mailbox(owner)?.package.take();
        Ok(Reply::Ok(package.ok_or("that package has been handed out; its owner needs a new one")?))
    }

    fn commit(&mut self, commit: &[u8], welcome: &[u8]) -> Result<Reply> {
        let service = self.service.as_mut().ok_or(NO_GROUP)?;
        let commit = Commit::from_bytes(commit)?;
        let (epoch, removed) = (commit.epoch(), Vec::from_iter(commit.removed()));
        let added = Vec::from_iter(commit.added().cloned());

        // Rule 1: the first valid commit for an epoch is the only one. Rule 2: the reply tells its author.
        let verdict = match added[..] {
            [] => service.accept(commit),
            _ => service.accept_with_welcome(commit, &Welcome::from_bytes(welcome)?),
        };
        match verdict {
            Err(Error::PastEpoch { .. }) => return Ok(Reply::Behind),
            verdict => verdict?,
        }
        // Rule 1: all members get it, in the same order. It is the last mail of those whom it removes.
        for mailbox in self.mailboxes.values_mut() {
            if let Some(Membership { leaf, .. }) = mailbox.membership {
                mailbox.queue.push_back(Mail::Part { epoch, leaf });
                mailbox.membership.take_if(|_| removed.contains(&leaf));
            }
        }
        // Rule 3: a welcome is delivered only now that it has been accepted with its commit.
        let welcome = Arc::from(welcome);
        for member in added {
            let mailbox = self.mailboxes.entry(member.fingerprint()).or_default();
            mailbox.membership = Membership::of(service, member.name());
            mailbox.queue.push_back(Mail::Bytes(Arc::clone(&welcome)));
        }
        Ok(DONE)
    }

    fn say(&mut self, sender: &[u8], message: &[u8]) -> Result<Reply> {
        let current = self.service.as_ref().ok_or(NO_GROUP)?.epoch();
        let epoch = Message::from_bytes(message)?.epoch();
        let lateness = current.checked_sub(epoch).ok_or("the message's epoch has not begun")?;
        // A message that crossed a commit or two still opens. An older one would not, so its sender
        // must seal it again. A removed sender learns of its removal in the same way.
        if lateness > DEFAULT_LATE_EPOCHS as u64 || self.mailbox(sender)?.membership.is_none() {
            return Ok(Reply::Behind);
        }
        let message = Arc::from(message);
        for (owner, mailbox) in &mut self.mailboxes {
            if owner != sender && mailbox.membership.as_ref().is_some_and(|it| it.since <= epoch) {
                mailbox.queue.push_back(Mail::Bytes(Arc::clone(&message)));
            }
        }
        Ok(DONE)
    }

    fn leave(&mut self, request: &[u8]) -> Result<Reply> {
        let leaver = self.service.as_ref().ok_or(NO_GROUP)?.check_leave_request(request)?;
        if let Some(membership) = &mut self.mailbox(&leaver.fingerprint())?.membership {
            membership.leave_request = Some(request.into());
        }
        Ok(DONE)
    }

    /// Gives the mail with this number. By asking for it, a member says that it has saved all before it.
    fn fetch(&mut self, owner: &[u8], number: u64) -> Result<Reply> {
        let mailbox = self.mailbox(owner)?;
        let saved = number.checked_sub(mailbox.first).ok_or("that mail has been deleted")?;
        if saved > mailbox.queue.len() as u64 {
            return Err("the mail before that has not arrived".into());
        }
        mailbox.first = number;
        if mailbox.queue.drain(..saved as usize).any(|mail| mail.epoch().is_some()) {
            self.forget_commits();
        }

        let mailbox = &self.mailboxes[owner];
        Ok(match mailbox.queue.front() {
            Some(&Mail::Part { epoch, leaf }) => {
                Reply::Ok(self.service.as_ref().ok_or(NO_GROUP)?.part(epoch, leaf)?)
            }
            Some(Mail::Bytes(bytes)) => Reply::Ok(bytes.to_vec()),
            None if mailbox.membership.is_none() => Reply::Empty,
            // Nobody can remove itself, so the others see a request to leave until one of them has acted.
            None => (self.mailboxes.iter().filter(|(other, _)| *other != owner))
                .find_map(|(_, other)| other.membership.as_ref()?.leave_request.clone())
                .map_or(Reply::Empty, Reply::Leaver),
        })
    }

    /// Rule 4: a commit is kept for as long as any mailbox waits for it.
    fn forget_commits(&mut self) {
        let awaited =
            self.mailboxes.values().filter_map(|it| it.queue.iter().find_map(Mail::epoch));
        if let Some(service) = &mut self.service {
            service.forget_through(awaited.min().map_or(service.epoch(), |oldest| oldest - 1));
        }
    }
}

impl Membership {
    fn of(service: &DeliveryService, name: &str) -> Option<Self> {
        Some(Self { leaf: service.leaf_of(name)?, since: service.epoch(), leave_request: None })
    }
}

impl Mail {
    /// The epoch that it starts, if it is a part of a commit.
    fn epoch(&self) -> Option<u64> {
        if let Self::Part { epoch, .. } = self { Some(*epoch) } else { None }
    }
}
