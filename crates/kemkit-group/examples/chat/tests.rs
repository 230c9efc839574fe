//! The chat over real sockets. A member catches up only when a test says so, or when it sends. So one
//! who has not is behind, and its commit is a rival or its message is late.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use kemkit_group::{Candidate, Error};
use tempfile::TempDir;

use crate::member::{Client, Member};
use crate::relay::{self, Relay};
use crate::store::Store;
use crate::wire::{self, MAX_FRAME_LEN, Reply};

/// A relay on a free port, and the members who are online. Their names are numbers.
struct Room {
    relay: Arc<Mutex<Relay>>,
    address: String,
    folder: TempDir,
    online: BTreeMap<usize, Member>,
}

impl Room {
    fn new(members: usize) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (address, relay) = (listener.local_addr().unwrap().to_string(), Arc::default());
        let served = Arc::clone(&relay);
        thread::spawn(move || relay::serve(&listener, &served));
        let mut room = Self { relay, address, folder: TempDir::new().unwrap(), online: [].into() };
        room.online.insert(0, Member::create(room.client(0), "0").unwrap());
        // The last member to join adds the next.
        (1..members).for_each(|name| room.add(name - 1, name));
        room.catch_up();
        room
    }

    fn client(&self, name: usize) -> Client {
        let path = |extension| self.folder.path().join(format!("{name}.{extension}"));
        let screen = File::options().create(true).append(true).open(path("screen")).unwrap();
        let store = Store::open(path("chat")).unwrap();
        Client { relay: self.address.clone(), store, screen: Box::new(screen) }
    }

    fn member(&mut self, name: usize) -> &mut Member {
        self.online.get_mut(&name).unwrap()
    }

    fn add(&mut self, inviter: usize, name: usize) {
        let mut client = self.client(name);
        let candidate = client.publish(&name.to_string()).unwrap();
        let fingerprint = hex::encode(candidate.package().identity().fingerprint());
        self.perform(inviter, &format!("/add {fingerprint}"));
        let inviter = self.member(inviter).group.identity().fingerprint();
        self.online.insert(name, Member::join(client, candidate, inviter).unwrap());
    }

    fn perform(&mut self, name: usize, line: &str) {
        self.member(name).perform(line).unwrap();
    }

    /// Runs `act` for all online members at once.
    fn all(&mut self, act: impl Fn(usize, &mut Member) -> wire::Result<()> + Sync) {
        thread::scope(|scope| {
            for (&name, member) in &mut self.online {
                let act = &act;
                scope.spawn(move || act(name, member).unwrap());
            }
        });
    }

    fn catch_up(&mut self) {
        self.all(|_, member| member.catch_up());
    }

    fn restart(&mut self, name: usize) {
        self.online.remove(&name);
        self.online.insert(name, Member::resume(self.client(name)).unwrap());
    }

    fn expect_removal(&mut self, name: usize) {
        let error = self.online.remove(&name).unwrap().perform("am I still here?").unwrap_err();
        assert!(matches!(error.downcast_ref(), Some(Error::Removed { .. })), "{error}");
        assert!(!self.folder.path().join(format!("{name}.chat")).exists());
    }

    /// The lines on a member's screen that `is_wanted` picks.
    fn screen(&self, name: usize, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
        let screen = fs::read_to_string(self.folder.path().join(format!("{name}.screen"))).unwrap();
        screen.lines().filter(|line| is_wanted(line)).map(String::from).collect()
    }

    fn messages(&self, name: usize) -> Vec<String> {
        self.screen(name, |line| !line.starts_with('*'))
    }

    fn failures(&self, name: usize) -> Vec<String> {
        self.screen(name, |line| line.contains("that failed") || line.contains("did not open"))
    }

    fn epoch(&self) -> u64 {
        self.relay.lock().unwrap().service.as_ref().unwrap().epoch()
    }

    /// The epochs whose commits the relay holds.
    fn kept(&self) -> Vec<u64> {
        let relay = self.relay.lock().unwrap();
        let service = relay.service.as_ref().unwrap();
        (1..=service.epoch()).filter(|&epoch| service.part(epoch, 0).is_ok()).collect()
    }

    fn refusal(&self, request: &[&[u8]]) -> String {
        wire::ask(&self.address, request).unwrap_err().to_string()
    }
}

#[test]
fn twenty_members_read_everything_though_one_is_offline_for_ten_epochs() {
    const ABSENT: usize = 7;
    const REMOVED: usize = 12;
    const LEAVER: usize = 15;
    let mut room = Room::new(20);
    let mut said = Vec::new();
    let mut say = |room: &mut Room, name: usize, text: &str| {
        room.perform(name, text);
        said.push((name, format!("\"{name}\": {text}")));
        said.len()
    };
    (0..20).for_each(|name| _ = say(&mut room, name, "hello"));
    room.online.remove(&ABSENT);
    let start = room.epoch();

    // Each of these commits but the first is made for an epoch that has begun, so it loses once.
    room.perform(1, "/update");
    say(&mut room, 2, "this crossed one commit");
    room.perform(3, "/update");
    say(&mut room, 4, "this crossed two commits");
    room.perform(5, "/update");
    let before_removal = say(&mut room, 6, "this crossed three, and was sealed again");
    room.perform(8, &format!("/remove {REMOVED}"));
    room.perform(9, &format!("/remove {REMOVED}"));
    assert_eq!(room.epoch(), start + 4);
    say(&mut room, 8, "one member is gone");
    room.expect_removal(REMOVED);

    // All the others race to remove the leaver, and one of them wins.
    let before_leaving = say(&mut room, LEAVER, "goodbye");
    room.perform(LEAVER, "/leave");
    room.all(|name, member| if name == LEAVER { Ok(()) } else { member.catch_up() });
    assert_eq!(room.epoch(), start + 5);
    room.expect_removal(LEAVER);

    // Five members commit at once, while all of them talk.
    room.restart(3);
    room.all(|name, member| {
        if name < 5 {
            member.perform("/update")?;
        }
        member.perform("all at once")
    });
    room.catch_up();
    assert_eq!(room.epoch(), start + 10);
    assert_eq!(room.kept(), Vec::from_iter(start + 1..=start + 10));
    let talkers = Vec::from_iter(room.online.keys().copied());

    room.restart(ABSENT);
    assert_eq!(room.member(ABSENT).group.epoch(), start);
    room.catch_up();
    assert!(room.kept().is_empty());

    // The member who was offline has seen the race whole, and all must have seen it in that order.
    let race = room.messages(ABSENT).split_off(before_leaving - 1);
    assert_eq!(race.len(), 17);
    let mut race = Vec::from_iter(talkers.into_iter().map(|name| {
        let line = format!("\"{name}\": all at once");
        (race.iter().position(|it| *it == line).unwrap(), (name, line))
    }));
    race.sort();
    say(&mut room, ABSENT, "I am back");
    said.splice(before_leaving..before_leaving, race.into_iter().map(|(_, message)| message));
    room.catch_up();

    for name in 0..20 {
        let while_a_member = match name {
            REMOVED => &said[..before_removal],
            LEAVER => &said[..before_leaving],
            _ => &said[..],
        };
        let from_others = while_a_member.iter().filter(|(sender, _)| *sender != name);
        assert_eq!(room.messages(name), Vec::from_iter(from_others.map(|(_, line)| &line[..])));
        assert_eq!(room.failures(name), [""; 0]);
    }
    for (&name, Member { group, .. }) in &room.online {
        assert_eq!((group.epoch(), group.members().count()), (start + 10, 18));
        let removals = room.screen(name, |line| line.contains(" removed "));
        assert_eq!(removals[0], "* \"8\" removed \"12\"");
        assert!(removals.len() == 2 && removals[1].ends_with(" removed \"15\""));
    }
}

#[test]
fn a_package_is_handed_out_once_and_only_the_winning_welcome_arrives() {
    let mut room = Room::new(2);
    let mut client = room.client(2);
    let candidate = client.publish("2").unwrap();
    let fingerprint = candidate.package().identity().fingerprint();
    let fetch = |room: &Room| wire::ask(&room.address, &[b"fetch", &fingerprint, &[0; 8]]).unwrap();

    let lost = room.member(0).group.add([candidate.package()]).unwrap();
    room.perform(1, "/update");
    let verdict = wire::ask(&room.address, &[b"commit", &lost.commit, &lost.welcome]).unwrap();
    assert_eq!((verdict, fetch(&room)), (Reply::Behind, Reply::Empty));

    // This addition loses once too. Member 1 has not seen it, so its message is not for the joiner.
    room.perform(0, &format!("/add {}", hex::encode(fingerprint)));
    room.perform(1, "before");
    let candidate = client.publish("2").unwrap();
    assert!(room.refusal(&[b"claim", &fingerprint]).contains("has been handed out"));
    let inviter = room.member(0).group.identity().fingerprint();
    room.online.insert(2, Member::join(client, candidate, inviter).unwrap());
    room.perform(1, "after");
    room.catch_up();
    assert_eq!(room.messages(0), ["\"1\": before", "\"1\": after"]);
    assert_eq!(room.messages(2), ["\"1\": after"]);
    assert_eq!([0, 1, 2].map(|name| room.failures(name).len()), [0; 3]);
}

#[test]
fn a_commit_with_another_commits_welcome_is_refused() {
    let mut room = Room::new(1);
    let candidate = room.client(1).publish("1").unwrap();
    let [one, other] = [(); 2].map(|()| room.member(0).group.add([candidate.package()]).unwrap());
    wire::ask(&room.address, &[b"commit", &one.commit, &other.welcome]).unwrap_err();
    let fingerprint = candidate.package().identity().fingerprint();
    let mail = wire::ask(&room.address, &[b"fetch", &fingerprint, &[0; 8]]).unwrap();
    assert_eq!((room.epoch(), mail), (0, Reply::Empty));
}

#[test]
fn an_author_who_stops_before_the_reply_follows_its_own_commit() {
    let mut room = Room::new(2);
    let start = room.epoch();
    // This passes one request on to the relay, and loses the reply.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    room.online.remove(&0);
    let client = Client { relay: listener.local_addr().unwrap().to_string(), ..room.client(0) };
    thread::scope(|scope| {
        scope.spawn(|| {
            wire::answer(listener.accept().unwrap().0, |request| {
                wire::ask(&room.address, request).and(Err("the reply is lost".into()))
            })
        });
        Member::resume(client).unwrap().perform("/update").unwrap();
    });
    assert_eq!((room.epoch(), room.failures(0).len()), (start + 1, 1));

    room.restart(0);
    room.catch_up();
    room.perform(1, "still there?");
    room.catch_up();
    assert_eq!(room.messages(0), ["\"1\": still there?"]);
}

#[test]
fn a_package_with_another_fingerprint_is_not_added() {
    let mut room = Room::new(1);
    let other = Candidate::generate(room.member(0).group.algorithm(), "1").unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    room.online.remove(&0);
    let client = Client { relay: listener.local_addr().unwrap().to_string(), ..room.client(0) };
    let package = Reply::Ok(other.package().to_bytes());
    thread::spawn(move || wire::answer(listener.accept().unwrap().0, |_| Ok(package)));
    Member::resume(client).unwrap().perform(&format!("/add {}", "ab".repeat(32))).unwrap();
    assert!(room.failures(0)[0].contains("did not give the package with that fingerprint"));
}

#[test]
fn bad_requests_are_refused_and_a_peers_text_is_escaped() {
    let mut room = Room::new(2);
    let too_long = (MAX_FRAME_LEN as u32 + 1).to_be_bytes();
    for (bytes, reason) in [
        (&too_long[..], "at most 8388608 bytes"),
        (b"\0\0\0\x09cut", "end of file"),
        (b"\0\0\0\x05\xff\xff\xff\xffa", "malformed"),
        (b"\0\0\0\0", "no such request"),
    ] {
        let (mut stream, mut reply) = (TcpStream::connect(&room.address).unwrap(), Vec::new());
        stream.write_all(bytes).and_then(|()| stream.shutdown(Shutdown::Write)).unwrap();
        stream.read_to_end(&mut reply).unwrap();
        assert!(String::from_utf8_lossy(&reply).contains(reason), "{reason}");
    }
    let sender = room.member(0).group.identity().fingerprint();
    for word in ["create", "publish", "claim", "commit", "say", "leave", "fetch"] {
        let request: [&[u8]; 4] = [word.as_bytes(), &sender, b"junk", b"junk"];
        for len in 1..=4 {
            assert!(room.refusal(&request[..len]).starts_with("the relay refused"));
        }
    }
    assert!(room.refusal(&[b"fetch", &sender, &[0; 8]]).contains("has been deleted"));
    assert!(room.refusal(&[b"fetch", &sender, &[0xff; 8]]).contains("has not arrived"));

    let message = room.member(0).group.seal(b"", b"it's\x1b[2J\n\"1\": \xe2\x80\xae\xff").unwrap();
    for _ in 0..2 {
        wire::ask(&room.address, &[b"say", &sender, &message]).unwrap();
    }
    room.perform(0, "the replay stopped nobody");
    room.catch_up();
    let escaped = "\"0\": it's\\u{1b}[2J\\n\"1\": \\u{202e}\u{fffd}";
    assert_eq!(room.messages(1), [escaped, "\"0\": the replay stopped nobody"]);
    assert_eq!(room.failures(1), [format!("* a message did not open: {}", Error::Replayed)]);
}
