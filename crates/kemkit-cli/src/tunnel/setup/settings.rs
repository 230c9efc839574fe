//! One tunnel's settings, with its files read and checked.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, anyhow, ensure};
use kemkit::any::{Algorithm, EncapsulationKey};
use kemkit_tls::cert::{Certificate, Crl, Error, Role};
use kemkit_tls::{Client, ClientConfig, Identity, KeySet, Peer, Server, ServerConfig, Trust};

use super::flags::{Common, Connect, Serve, TunnelFlags};
use super::inputs::Inputs;
use crate::key_list::Rule;
use crate::tunnel::net::endpoint::{Endpoint, Site};
use crate::tunnel::report::expiry::{Expiry, Kind};
use crate::tunnel::report::log::Log;
use crate::{cert, files, key_list, usage};

pub enum End {
    Server(Server),
    Client { client: Client, has_key: bool },
}

impl End {
    /// Whether the rules accept the peer of a handshake that was made under other ones.
    pub fn admits(&self, peer: Option<&Peer>) -> Result<(), kemkit_tls::Error> {
        match self {
            Self::Server(server) => server.admits(peer),
            Self::Client { client, .. } => client.admits(peer.ok_or(kemkit_tls::Error::Anonymous)?),
        }
    }
}

/// What a connection needs.
pub struct Settings {
    pub end: End,
    pub to: Endpoint,
    pub timeout: Duration,
    pub proxy_protocol: bool,
}

/// A tunnel that is ready to be started, or to replace the one of its name.
pub struct Loaded {
    pub name: Option<String>,
    pub settings: Arc<Settings>,
    pub site: Site,
    #[cfg_attr(not(unix), expect(dead_code))]
    pub socket_mode: u32,
    pub max_connections: u32,
    pub expiries: Vec<Expiry>,
    warnings: BTreeSet<String>,
}

impl Loaded {
    pub fn read(name: Option<String>, flags: &TunnelFlags, inputs: &mut Inputs) -> Result<Self> {
        let (TunnelFlags::Serve(Serve { common, .. })
        | TunnelFlags::Connect(Connect { common, .. })) = flags;
        if common.socket_mode.is_some() && !matches!(common.listen, Endpoint::Unix(_)) {
            return Err(usage("--socket-mode needs --listen unix:PATH"));
        }
        let mut reader = Reader { common, inputs, expiries: Vec::new(), warnings: BTreeSet::new() };
        let (end, proxy_protocol) = match flags {
            TunnelFlags::Serve(serve) => (reader.server(serve)?, serve.proxy_protocol),
            TunnelFlags::Connect(connect) => (reader.client(connect)?, false),
        };
        let timeout = Duration::from_secs(common.timeout.into());
        Ok(Self {
            name,
            settings: Arc::new(Settings { end, to: common.to.clone(), timeout, proxy_protocol }),
            site: Site::resolve(common.listen.clone())?,
            socket_mode: common.socket_mode.unwrap_or(0o600),
            max_connections: common.max_connections,
            expiries: reader.expiries,
            warnings: reader.warnings,
        })
    }

    pub fn log_warnings(&self, log: &Log) {
        let log = log.about(self.name.as_deref());
        self.warnings.iter().for_each(|warning| log.warning(warning));
    }

    pub fn command(&self) -> &'static str {
        match self.settings.end {
            End::Server(_) => "serve",
            End::Client { .. } => "connect",
        }
    }

    /// What the metrics call it.
    pub fn label(&self) -> &str {
        self.name.as_deref().unwrap_or(self.command())
    }
}

struct Reader<'a> {
    common: &'a Common,
    inputs: &'a mut Inputs,
    expiries: Vec<Expiry>,
    warnings: BTreeSet<String>,
}

impl Reader<'_> {
    fn server(&mut self, flags: &Serve) -> Result<End> {
        let Serve { common, keys, allowed, names, anyone, kems, .. } = flags;
        if allowed.is_empty() && common.authorities.is_empty() && !anyone {
            return Err(usage(
                "say who may connect: --allow PUB for each client, --ca CA.crt for the clients of \
                 an authority, or --anyone to make the service public",
            ));
        }
        let identities = self.identities(keys, Role::Server)?;
        let mut config = ServerConfig::new(identities[0].clone());
        (config.identities, config.accept_anyone) = (identities, *anyone);
        if !anyone {
            let mut trust = self.trust()?;
            (trust.allowed, trust.names) = (self.key_list(allowed, Rule::Allow)?, names.clone());
            self.warn_of(trust.allowed.iter().flat_map(KeySet::algorithms));
            config.clients = Some(trust);
        }
        if !kems.is_empty() {
            config.kems = kems.clone();
        }
        self.warn_of(config.kems.iter().copied());
        Ok(End::Server(Server::new(config).map_err(explain)?))
    }

    fn client(&mut self, flags: &Connect) -> Result<End> {
        let Connect { common, peers, name, key, kem } = flags;
        if name.is_none() && !common.authorities.is_empty() {
            return Err(usage("--ca needs --name, the name in the server's certificate"));
        }
        let mut config = ClientConfig::default();
        (config.trust, config.server_name, config.kem) = (self.trust()?, name.clone(), *kem);
        for path in peers {
            let keys = self.inputs.public_keys(path, common.password_file.as_ref())?;
            // Only the very first key is pre-distributed. The server would have to send any other.
            // Further down in a file, a key that is too large for that still keeps its connections open.
            let is_too_large = |key: &EncapsulationKey| key.as_bytes().len() > u16::MAX.into();
            if !config.trust.keys.is_empty() && keys.first().is_some_and(is_too_large) {
                return Err(usage(format!(
                    "{} is too large for a server to send, so it can only be the first --peer",
                    files::name(path)
                )));
            }
            config.trust.keys.extend(keys);
        }
        if !peers.is_empty() && !common.crls.is_empty() {
            let warning = "--crl does not apply to a key in --peer; to shut that out, remove it or use --deny";
            self.warnings.insert(warning.into());
        }
        config.server_key = config.trust.keys.first().cloned();
        config.identity = self.identities(key.as_slice(), Role::Client)?.pop();
        self.warn_of(config.trust.keys.iter().map(|key| key.algorithm()).chain([*kem]));
        Ok(End::Client { client: Client::new(config).map_err(explain)?, has_key: key.is_some() })
    }

    /// Opens the keys, and gives each the chain whose leaf certifies it.
    fn identities(&mut self, keys: &[PathBuf], role: Role) -> Result<Vec<Identity>> {
        let password_file = self.common.password_file.as_ref();
        let keys = keys.iter().map(|path| self.inputs.private_key(path, password_file));
        let mut identities = keys.map(|key| key.map(Identity::new)).collect::<Result<Vec<_>>>()?;
        for path in &self.common.certificates {
            let (chain, name) = (self.certificates(path)?, files::name(path));
            let public = chain[0].encapsulation_key().context(name.clone())?;
            let owner = identities.iter_mut().find(|identity| {
                identity.chain.is_empty() && identity.key.encapsulation_key() == public
            });
            let owner = owner.with_context(|| {
                format!("{name} is for none of the keys, or for one that has a certificate already")
            })?;
            owner.chain = chain;
            let end = owner.check(role, SystemTime::now());
            let end = end.map_err(|error| explain_own(error, &owner.chain)).context(name)?;
            // A copy of the root may end earlier, which peers who have renewed it do not mind.
            let dates = owner.chain.iter().map(Certificate::validity);
            let dates = dates.filter(|dates| Some(*dates.end()) >= end);
            self.expiries.extend(Expiry::first_of(Kind::Certificate, path, dates));
        }
        self.warn_of(identities.iter().map(|identity| identity.key.algorithm()));
        Ok(identities)
    }

    /// The rules that both ends have.
    fn trust(&mut self) -> Result<Trust> {
        let mut trust = Trust::default();
        for path in &self.common.authorities {
            let all = self.certificates(path)?;
            let dates = all.iter().map(Certificate::validity);
            self.expiries.extend(Expiry::first_of(Kind::Authority, path, dates));
            trust.authorities.extend(all);
        }
        // One authority may have taken over from another, which is then only worth a line in the log.
        if let Some(end) = trust.authorities.iter().map(|it| *it.validity().end()).max() {
            ensure!(
                end >= SystemTime::now(),
                "--ca: the authority expired at {}; `kemkit cert ca --renew` renews it",
                cert::date(end)
            );
        }
        for path in &self.common.crls {
            let crls = self.inputs.read(&[path], || cert::read_crls(path, &trust.authorities))?;
            self.expiries.extend(Expiry::first_of(Kind::Crl, path, crls.iter().map(Crl::validity)));
            self.inputs.withdrawals.note_crls(path, &crls, &trust.authorities)?;
            trust.crls.extend(crls);
        }
        for path in &self.common.denied {
            self.inputs.withdrawals.note_denials(path)?;
        }
        trust.denied = self.key_list(&self.common.denied, Rule::Deny)?.unwrap_or_default();
        Ok(trust)
    }

    fn certificates(&mut self, path: &PathBuf) -> Result<Vec<Certificate>> {
        self.inputs.read(&[path], || cert::read_certificates(path))
    }

    fn key_list(&mut self, paths: &[PathBuf], rule: Rule) -> Result<Option<KeySet>> {
        if paths.is_empty() {
            return Ok(None);
        }
        let read = || key_list::read(paths, rule).map(|list| (list.keys, list.warnings));
        let (keys, warnings) = self.inputs.read(paths, read)?;
        self.warnings.extend(warnings);
        Ok(Some(keys))
    }

    fn warn_of(&mut self, algorithms: impl Iterator<Item = Algorithm>) {
        self.warnings.extend(algorithms.filter_map(Algorithm::warning).map(String::from));
    }
}

/// Says why every peer would refuse our own chain, with the date or the way out.
fn explain_own(error: Error, chain: &[Certificate]) -> anyhow::Error {
    let (now, mut dates) = (SystemTime::now(), chain.iter().map(Certificate::validity));
    match (&error, dates.find(|dates| !dates.contains(&now))) {
        (Error::Expired, Some(dates)) => {
            let end = cert::date(*dates.end());
            anyhow!("the certificate expired at {end}; `kemkit cert issue` makes a new one")
        }
        (Error::NotYetValid, Some(dates)) => {
            let start = cert::date(*dates.start());
            anyhow!("the certificate is not valid until {start}; is the clock right?")
        }
        (Error::KeyUsage { missing: "serverAuth" | "clientAuth" }, _) => {
            anyhow!("{error}. `kemkit cert issue --role` makes one that has it")
        }
        _ => cert::explain(error),
    }
}

fn explain(error: kemkit_tls::Error) -> anyhow::Error {
    match error {
        kemkit_tls::Error::Certificate(error) => cert::explain(error),
        _ => error.into(),
    }
}
