//! A member of the chat. It saves its state before it sends, and before it lets the relay delete mail.

use std::io::Write;
use std::thread;
use std::time::Duration;

use hex::FromHex;
use kemkit_group::{Candidate, Error, Group, Identity, Kind, Package, Welcome};

use crate::store::Store;
use crate::wire::{self, Reply, Result};

const ALGORITHM: &str = "mKEM-768-X25519";
const HAS_STATE: &str = "that name already has a state here; use `resume`";
/// How long a member waits before it asks for mail again.
pub const POLL: Duration = Duration::from_millis(200);

/// The relay's address, the disk and the terminal.
pub struct Client {
    pub relay: String,
    pub store: Store,
    pub screen: Box<dyn Write + Send>,
}

pub struct Member {
    client: Client,
    pub group: Group,
    /// The number of the first piece of mail that `group` has not taken in.
    unread: u64,
}

enum Action<'a> {
    Say(&'a str),
    Add(Package),
    /// By fingerprint, because another member may have the name by the next attempt.
    Remove([u8; 32]),
    Update,
    Leave,
    List,
}

/// Makes a peer's text safe for a terminal: it cannot move the cursor, or forge another line.
pub fn escape(text: &str) -> String {
    text.escape_debug().to_string().replace("\\'", "'").replace("\\\"", "\"")
}

pub fn parse_fingerprint(text: &str) -> Result<[u8; 32]> {
    Ok(FromHex::from_hex(text.trim()).map_err(|_| "a fingerprint has 64 hex digits")?)
}

/// Anyone can claim any name, so this shows the fingerprint too. `{:?}` escapes the name.
fn describe(member: &Identity) -> String {
    format!("{:?} ({})", member.name(), hex::encode(member.fingerprint()))
}

impl Client {
    /// Offers a package through the relay. After an interruption, it is the same one.
    pub fn publish(&mut self, name: &str) -> Result<Candidate> {
        let candidate = match self.store.load()? {
            Some((_, state)) if Kind::of(&state) == Some(Kind::Group) => {
                return Err(HAS_STATE.into());
            }
            Some((_, state)) => Candidate::load(&state)?,
            None => Candidate::generate(ALGORITHM.parse()?, name)?,
        };
        self.store.save(0, &candidate.save())?;
        wire::ask(&self.relay, &[b"publish", &candidate.package().to_bytes()])?;
        let fingerprint = hex::encode(candidate.package().identity().fingerprint());
        writeln!(self.screen, "* ask your inviter to type: /add {fingerprint}")?;
        Ok(candidate)
    }

    fn fetch(&self, owner: &Identity, number: u64) -> Result<Reply> {
        wire::ask(&self.relay, &[b"fetch", &owner.fingerprint(), &number.to_be_bytes()])
    }
}

impl Member {
    pub fn create(client: Client, name: &str) -> Result<Self> {
        if client.store.load()?.is_some() {
            return Err(HAS_STATE.into());
        }
        let group = Candidate::generate(ALGORITHM.parse()?, name)?.create(None)?;
        let member = Self::start(client, group, 0)?;
        if let Err(error) = member.send(&[b"create", &member.group.public_state()]) {
            member.client.store.erase()?;
            return Err(error);
        }
        Ok(member)
    }

    /// Waits for a welcome, which must be signed by `inviter`.
    pub fn join(client: Client, candidate: Candidate, inviter: [u8; 32]) -> Result<Self> {
        let welcome = loop {
            match client.fetch(candidate.package().identity(), 0)? {
                Reply::Ok(welcome) => break Welcome::from_bytes(&welcome)?,
                _ => thread::sleep(POLL),
            }
        };
        let mut member = Self::start(client, candidate.join(&welcome, inviter)?, 1)?;
        // This saves the state, and gives keys to the joiner's path, which keeps all commits small.
        member.perform("/update")?;
        Ok(member)
    }

    pub fn resume(client: Client) -> Result<Self> {
        let saved =
            client.store.load()?.filter(|(_, state)| Kind::of(state) != Some(Kind::Candidate));
        let (unread, state) =
            saved.ok_or("that name is in no group yet; use `create` or `join`")?;
        Self::start(client, Group::load(&state)?, unread)
    }

    fn start(mut client: Client, group: Group, unread: u64) -> Result<Self> {
        writeln!(client.screen, "* you are {}", describe(group.identity()))?;
        Ok(Self { client, group, unread })
    }

    fn save(&self) -> Result<()> {
        self.client.store.save(self.unread, &self.group.save())
    }

    /// Saves first. A member who lost a commit's secrets in a crash could not follow that commit, and
    /// one who forgot a message would use its key again.
    fn send(&self, request: &[&[u8]]) -> Result<Reply> {
        self.save()?;
        wire::ask(&self.client.relay, request)
    }

    /// Reads all waiting mail. After an error, the member must stop, and resume from its saved state.
    pub fn catch_up(&mut self) -> Result<()> {
        loop {
            match self.client.fetch(self.group.identity(), self.unread)? {
                Reply::Ok(mail) => {
                    match Kind::of(&mail) {
                        Some(Kind::Part) => self.apply(&mail)?,
                        _ => self.read(&mail)?,
                    }
                    // A crash just here shows a message twice. The other order would lose it.
                    self.unread += 1;
                    self.save()?;
                }
                Reply::Leaver(request) => {
                    // If this commit loses to one that keeps the leaver, the relay asks again.
                    let leaver = self.group.check_leave_request(&request)?;
                    self.attempt(&Action::Remove(leaver.fingerprint()))?;
                }
                Reply::Empty | Reply::Behind => return Ok(()),
            }
        }
    }

    /// Rule 2: a member applies only what the relay delivers, its own commits too. So an author who
    /// crashed before the reply still learns the verdict. No epoch can be skipped, so an error is final.
    fn apply(&mut self, part: &[u8]) -> Result<()> {
        let commit = match self.group.check(part) {
            Err(error @ Error::Removed { .. }) => {
                // The state is of no more use, and the relay need not keep this commit.
                self.client.store.erase()?;
                self.client.fetch(self.group.identity(), self.unread + 1)?;
                return Err(error.into());
            }
            checked => checked?,
        };
        let (screen, author) = (&mut self.client.screen, commit.author().name());
        for member in commit.removed() {
            writeln!(screen, "* {author:?} removed {:?}", member.name())?;
        }
        for member in commit.added() {
            writeln!(screen, "* {author:?} added {}", describe(member))?;
        }
        for member in commit.apply().readmitted {
            writeln!(screen, "* {:?} has the key of a removed member", member.name())?;
        }
        Ok(())
    }

    /// Anyone can post bytes that do not open. They change nothing, so the member goes on.
    fn read(&mut self, message: &[u8]) -> Result<()> {
        let screen = &mut self.client.screen;
        match self.group.open(message) {
            Ok(received) => {
                let text = escape(&String::from_utf8_lossy(&received.text));
                writeln!(screen, "{:?}: {text}", received.sender.name())?;
            }
            Err(error) => writeln!(screen, "* a message did not open: {error}")?,
        }
        Ok(())
    }

    /// Does what a typed line says, or shows why that failed. An error is from [`Self::catch_up`].
    pub fn perform(&mut self, line: &str) -> Result<()> {
        let error = match self.prepare(line) {
            Ok(action) => loop {
                match self.attempt(&action) {
                    // Rule 2: an author who lost applies the winner, and tries again.
                    Ok(Reply::Behind) => self.catch_up()?,
                    Ok(_) => return self.catch_up(),
                    Err(error) => break error,
                }
            },
            Err(error) => error,
        };
        Ok(writeln!(self.client.screen, "* that failed: {}", escape(&error.to_string()))?)
    }

    fn prepare<'a>(&self, line: &'a str) -> Result<Action<'a>> {
        Ok(match line.split_once(' ').unwrap_or((line, "")) {
            ("/add", fingerprint) => Action::Add(self.claim(parse_fingerprint(fingerprint)?)?),
            ("/remove", name) => {
                let member = self.group.members().find(|member| member.name() == name);
                Action::Remove(member.ok_or("no member has that name")?.fingerprint())
            }
            ("/update", "") => Action::Update,
            ("/leave", "") => Action::Leave,
            ("/members", "") => Action::List,
            _ if line.starts_with('/') => {
                return Err("the commands are /add, /remove, /update, /leave and /members".into());
            }
            _ => Action::Say(line),
        })
    }

    /// Gets a package from the relay, which is not trusted to give the right one.
    fn claim(&self, fingerprint: [u8; 32]) -> Result<Package> {
        if let Reply::Ok(bytes) = wire::ask(&self.client.relay, &[b"claim", &fingerprint])? {
            let package = Package::from_bytes(&bytes)?;
            if package.identity().fingerprint() == fingerprint {
                return Ok(package);
            }
        }
        Err("the relay did not give the package with that fingerprint".into())
    }

    /// Tries once, in the epoch that this member is in.
    fn attempt(&mut self, action: &Action) -> Result<Reply> {
        match action {
            Action::Say(text) => {
                let message = self.group.seal(b"", text.as_bytes())?;
                self.send(&[b"say", &self.group.identity().fingerprint(), &message])
            }
            Action::Add(package) => {
                let addition = self.group.add([package])?;
                self.send(&[b"commit", &addition.commit, &addition.welcome])
            }
            Action::Remove(fingerprint) => {
                let member = self.group.members().find(|it| it.fingerprint() == *fingerprint);
                // The winner of the last epoch may have removed the same member.
                let Some(member) = member.cloned() else { return Ok(Reply::Empty) };
                let commit = self.group.remove([member.name()])?;
                self.send(&[b"commit", &commit, b""])
            }
            Action::Update => {
                let commit = self.group.update()?;
                self.send(&[b"commit", &commit, b""])
            }
            Action::Leave => self.send(&[b"leave", &self.group.ask_to_leave()?]),
            Action::List => {
                for member in self.group.members() {
                    writeln!(self.client.screen, "* {}", describe(member))?;
                }
                Ok(Reply::Empty)
            }
        }
    }
}
