//! Settings, and the clients and servers that are made from them.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use kemkit::any::{Algorithm, EncapsulationKey};
use kemkit::{OsRandom, RandomSource};

use crate::cert::Role;
use crate::handshake::message::ensure_fits;
use crate::handshake::{Context, State, client, server};
use crate::identity::Credential;
use crate::schedule::Side;
use crate::settings::{ClientSettings, ServerSettings};
use crate::trust::Verifier;
use crate::{CipherSuite, Connection, Error, Identity, Peer, Trust};

/// A client's settings. Begin with the default, and set `server_key`, `trust` or both.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ClientConfig {
    /// The server's pre-distributed key, which saves a round trip. It is trusted as if pinned.
    /// If `trust` denies it, it is not used, and the handshake is a full one.
    pub server_key: Option<EncapsulationKey>,
    /// The keys to accept in a full handshake, which is also what follows if `server_key` is stale.
    pub trust: Trust,
    /// The DNS name or IP address that a server's certificate must have. Authorities require it.
    pub server_name: Option<String>,
    /// Our own key, for servers that ask for one. With `server_key` it is sent in the first flight,
    /// where it has **no forward secrecy**: whoever gets the server's key later learns who connected.
    pub identity: Option<Identity>,
    /// The KEM for the ephemeral key: X-Wing by default.
    pub kem: Algorithm,
    /// The cipher suites, in order of preference: all of them by default, with AES-128-GCM first.
    /// That one goes last if `kem`, our key or a pinned key is of NIST's category 5.
    pub suites: Vec<CipherSuite>,
    /// Whether data may be sent before the server is confirmed, as in the KEMTLS papers: false by
    /// default. It saves a round trip in a full handshake. Only the right peer can read such data, but
    /// an active attacker who takes the server's place and later steals its key can then read it too.
    pub send_early: bool,
}

impl Default for ClientConfig {
    fn default() -> Self {
        Self {
            server_key: None,
            trust: Trust::default(),
            server_name: None,
            identity: None,
            kem: const { Algorithm::from_name("X-Wing").unwrap() },
            suites: CipherSuite::ALL.into(),
            send_early: false,
        }
    }
}

/// A server's settings. Begin with [`new`](Self::new), and set either `clients` or `accept_anyone`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ServerConfig {
    /// Our keys. A client may hold any of them; one that holds none is sent the first that suits it.
    /// So to rotate, put the new key first, and keep the old one for a while.
    pub identities: Vec<Identity>,
    /// The clients to accept.
    pub clients: Option<Trust>,
    /// Whether anyone may connect, anonymously: false by default. No client is then asked for its
    /// key, and `clients` must be `None`.
    pub accept_anyone: bool,
    /// The KEMs to accept for the ephemeral key: by default, all that fit in a hello and have no
    /// [warning](Algorithm::warning).
    pub kems: Vec<Algorithm>,
    /// The cipher suites to accept: all by default. The client's order decides, except that
    /// AES-128-GCM goes last if the ephemeral KEM or our key is of NIST's category 5.
    pub suites: Vec<CipherSuite>,
    /// Whether data may be sent before the client is confirmed, as in the KEMTLS papers: false by
    /// default. It saves a round trip in KEMTLS-PDK. Only the right peer can read such data, but
    /// the client's first flight may be a replay, and an active attacker who takes the client's place
    /// and later steals its key can then read the data too.
    pub send_early: bool,
}

impl ServerConfig {
    /// The defaults, with one key.
    pub fn new(identity: Identity) -> Self {
        Self {
            identities: vec![identity],
            clients: None,
            accept_anyone: false,
            kems: Algorithm::all()
                .filter(|&kem| ensure_fits(kem).is_ok() && kem.warning().is_none())
                .collect(),
            suites: CipherSuite::ALL.into(),
            send_early: false,
        }
    }
}

fn ensure_some<T>(list: &[T], what: &'static str) -> Result<(), Error> {
    if list.is_empty() { Err(Error::EmptySetting { what }) } else { Ok(()) }
}

/// Checked settings, for any number of connections. Clones share them.
#[derive(Clone)]
pub struct Client(pub(crate) Arc<ClientSettings>);

impl Client {
    /// Checks the settings.
    pub fn new(config: ClientConfig) -> Result<Self, Error> {
        let ClientConfig {
            server_key,
            mut trust,
            server_name,
            identity,
            kem,
            mut suites,
            send_early,
        } = config;
        ensure_some(&suites, "cipher suite")?;
        let mut seen = HashSet::new();
        suites.retain(|&suite| seen.insert(suite));
        ensure_fits(kem)?;
        identity.iter().try_for_each(|identity| ensure_fits(identity.key.algorithm()))?;

        trust.keys.extend(server_key.clone());
        if trust.authorities.is_empty() != server_name.is_none() {
            return Err(Error::ServerName);
        }
        let server_key = server_key.map(|key| (key.clone(), key.fingerprint()));
        let own_kem = identity.as_ref().map(|identity| identity.key.algorithm());
        if trust.pinned_kems().chain(own_kem).chain([kem]).any(Algorithm::is_category_5) {
            CipherSuite::put_longest_keys_first(&mut suites);
        }
        Ok(Self(Arc::new(ClientSettings {
            verifier: Verifier::new(&trust, server_name.as_deref())?,
            server_key: server_key.filter(|&(_, key)| !trust.denied.has_bytes(key)),
            identity: identity
                .map(|identity| Credential::new(identity, Role::Client))
                .transpose()?,
            kem,
            suites,
            send_early,
        })))
    }

    /// Checks that these settings admit the server of a connection that other settings made, as
    /// [`Server::admits`] does for a client.
    pub fn admits(&self, server: &Peer) -> Result<(), Error> {
        self.0.verifier.admits(server)
    }

    /// Begins a connection. Its first flight is ready to be sent.
    pub fn connect(&self) -> Result<Connection, Error> {
        self.connect_with_rng(OsRandom)
    }

    /// Begins a connection with randomness from `rng`, which it keeps for its later steps.
    pub fn connect_with_rng(
        &self,
        rng: impl RandomSource + Send + 'static,
    ) -> Result<Connection, Error> {
        let mut cx = Context::new(Side::Client, self.0.send_early, Box::new(rng));
        Ok(Connection::new(State::Client(client::start(&self.0, &mut cx)?), cx))
    }
}

/// Checked settings, for any number of connections. Clones share them.
#[derive(Clone)]
pub struct Server(pub(crate) Arc<ServerSettings>);

impl Server {
    /// Checks the settings.
    pub fn new(config: ServerConfig) -> Result<Self, Error> {
        let ServerConfig { identities, clients, accept_anyone, kems, suites, send_early } = config;
        if clients.is_some() == accept_anyone {
            return Err(Error::ClientRule);
        }
        ensure_some(&identities, "identity")?;
        ensure_some(&kems, "KEM")?;
        ensure_some(&suites, "cipher suite")?;
        let client_kems = clients.iter().flat_map(Trust::pinned_kems);
        kems.iter().copied().chain(client_kems).try_for_each(ensure_fits)?;
        let identities =
            identities.into_iter().map(|identity| Credential::new(identity, Role::Server));
        Ok(Self(Arc::new(ServerSettings {
            identities: identities.collect::<Result<_, _>>()?,
            clients: clients.map(|trust| Verifier::new(&trust, None)).transpose()?,
            kems,
            suites,
            send_early,
        })))
    }

    /// Checks that these settings admit the [peer](Connection::peer) of a connection that other
    /// settings accepted. `None` is an anonymous client.
    ///
    /// The verdict is the one that a new handshake with the same key and certificates would get,
    /// except that time alone ends no connection. A certificate that has expired since it was accepted,
    /// or a revocation list that nobody has renewed, stops only new ones.
    pub fn admits(&self, client: Option<&Peer>) -> Result<(), Error> {
        let Some(verifier) = &self.0.clients else { return Ok(()) };
        verifier.admits(client.ok_or(Error::Anonymous)?)
    }

    /// Begins a connection, which waits for a client's first flight.
    pub fn accept(&self) -> Connection {
        self.accept_with_rng(OsRandom)
    }

    /// Begins a connection with randomness from `rng`, which it keeps for its later steps.
    pub fn accept_with_rng(&self, rng: impl RandomSource + Send + 'static) -> Connection {
        let state = State::Server(server::State::ClientHello(Arc::clone(&self.0)));
        Connection::new(state, Context::new(Side::Server, self.0.send_early, Box::new(rng)))
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Client(..)")
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Server(..)")
    }
}
