//! `recipient-v1`, which wraps file keys for keys and for teams.

use std::collections::HashSet;
use std::io::{self, Read, Write};

use kemkit::any::EncapsulationKey;
use kemkit::{OsRandom, RandomSource};
use kemkit_kernels::protect;
use zeroize::Zeroizing;

use super::client::{Client, Identities, SECRET_STACK, malformed};
use crate::file_key::{FILE_KEY_LEN, FileKey};
use crate::format::Stanza;
use crate::stanza::CSIDH;
use crate::strings::TeamId;
use crate::team::Team;
use crate::{Error, Recipients, decode_identity, decode_recipient};

/// Every file's stanzas are held until all are made. The known clients send one file key.
const MAX_FILE_KEYS: usize = 64;
/// rage adds a stanza of grease to each header, which takes fewer bytes than this.
const GREASE_LEN: usize = 256;

/// Finds the team that has a hash, or says why it cannot.
type FindTeam<'a> = &'a dyn Fn(TeamId) -> Result<Team, String>;

/// Wraps the client's file keys for all of its recipients and identities. The keys of each mKEM
/// share one stanza.
pub fn recipient_v1(input: impl Read, output: impl Write, find_team: FindTeam) -> io::Result<()> {
    protect!(SECRET_STACK, || {
        let mut client = Client::new(input, output);
        let request = client.request(Request::take)?.map_err(Refusal::internal);
        match request.and_then(|request| request.answer(find_team)) {
            Ok(answer) => answer.send(&mut client)?,
            Err(Refusal { subject, cause }) => client.refuse(&subject, &cause)?,
        }
        client.finish()
    })
}

/// Whether the plugin encrypts to so many keys. Go's age would write a longer header without
/// complaint, and then refuse to open it.
pub fn suits_plugin(recipients: &Recipients) -> bool {
    recipients.suits_go_age_with(1, GREASE_LEN)
}

/// The arguments and the message of an `error` command.
struct Refusal {
    subject: Vec<String>,
    cause: String,
}

impl Refusal {
    fn internal(cause: impl ToString) -> Self {
        Self { subject: vec!["internal".to_owned()], cause: cause.to_string() }
    }

    fn of(kind: &str, index: usize, cause: String) -> Self {
        Self { subject: vec![kind.to_owned(), index.to_string()], cause }
    }
}

/// What the client sends in the first phase.
#[derive(Default)]
struct Request {
    recipients: Vec<String>,
    identities: Identities,
    file_keys: Vec<FileKey>,
    takes_labels: bool,
}

impl Request {
    fn take(&mut self, tag: &str, mut args: Vec<String>, body: Vec<u8>) -> Result<(), String> {
        let body = Zeroizing::new(body);
        match (tag, args.len(), body.len()) {
            ("add-identity", ..) => self.identities.add(args, &body)?,
            ("add-recipient", 1, 0) => self.recipients.push(args.remove(0)),
            ("wrap-file-key", ..) if self.file_keys.len() == MAX_FILE_KEYS => {
                return Err(format!("the client sent over {MAX_FILE_KEYS} file keys"));
            }
            ("wrap-file-key", 0, FILE_KEY_LEN) => {
                self.file_keys.push(FileKey::init_with_mut(|key| key.copy_from_slice(&body)));
            }
            ("extension-labels", ..) => self.takes_labels = true,
            ("add-recipient" | "wrap-file-key", ..) => return Err(malformed(tag)),
            // Grease, or an extension.
            _ => {}
        }
        Ok(())
    }

    fn answer(self, find_team: FindTeam) -> Result<Answer, Refusal> {
        let mut keys = Keys::default();
        for (index, text) in self.recipients.iter().enumerate() {
            let added = keys.add_recipient(text, find_team);
            added.map_err(|cause| Refusal::of("recipient", index, cause))?;
        }
        for (index, text) in self.identities.iter().enumerate() {
            let key = decode_identity(text).map_err(|error| error.to_string());
            let added = key.and_then(|key| keys.add(&key.encapsulation_key()));
            added.map_err(|cause| Refusal::of("identity", index, cause))?;
        }
        if keys.has_csidh && !self.takes_labels {
            return Err(Refusal::internal(format_args!(
                "this client is too old to encrypt to {CSIDH} keys; use `kemkit encrypt`"
            )));
        }
        let labels = self.takes_labels.then(|| keys.labels()).transpose();
        let files = self.file_keys.iter().map(|file_key| keys.all.stanzas(file_key));
        Ok(Answer {
            labels: labels.map_err(Refusal::internal)?,
            files: files.collect::<Result<_, _>>().map_err(Refusal::internal)?,
        })
    }
}

/// The keys for which the client's recipients and identities stand.
#[derive(Default)]
struct Keys {
    all: Recipients,
    teams: HashSet<TeamId>,
    has_csidh: bool,
}

impl Keys {
    fn add_recipient(&mut self, text: &str, find_team: FindTeam) -> Result<(), String> {
        match TeamId::decode(text) {
            Some(id) if !self.teams.insert(id) => Ok(()),
            Some(id) => find_team(id)?.members().iter().try_for_each(|it| self.add(&it.key)),
            None => self.add(&decode_recipient(text).map_err(|error| error.to_string())?),
        }
    }

    fn add(&mut self, key: &EncapsulationKey) -> Result<(), String> {
        self.all.add(key).map_err(|error| error.to_string())?;
        self.has_csidh |= key.algorithm().name() == CSIDH;
        let cause = "too many keys: Go's age could not open the file, because it reads only 1,024 \
                     stanzas and 2 MiB of header; `kemkit encrypt` takes more";
        if suits_plugin(&self.all) { Ok(()) } else { Err(cause.to_owned()) }
    }

    /// A client refuses to combine recipients whose labels differ. No mKEM key opens a header with
    /// two CSIDH stanzas, so a random label keeps a second run of the plugin from adding one.
    fn labels(&self) -> Result<Vec<String>, Error> {
        let mut labels = vec!["postquantum".to_owned()];
        if self.has_csidh {
            let mut random = [0; 16];
            OsRandom.fill(&mut random)?;
            labels.push(format!("csidh-alone-{}", base16ct::lower::encode_string(&random)));
        }
        Ok(labels)
    }
}

/// What the plugin sends in the second phase.
struct Answer {
    labels: Option<Vec<String>>,
    /// The stanzas for each file key.
    files: Vec<Vec<Stanza>>,
}

impl Answer {
    fn send(self, client: &mut Client<impl Read, impl Write>) -> io::Result<()> {
        if let Some(labels) = self.labels {
            client.ask("labels", &labels, &[])?;
        }
        for (file, stanzas) in self.files.into_iter().enumerate() {
            for Stanza { tag, args, body } in stanzas {
                let args = Vec::from_iter([file.to_string(), tag].into_iter().chain(args));
                client.ask("recipient-stanza", &args, &body)?;
            }
        }
        Ok(())
    }
}
