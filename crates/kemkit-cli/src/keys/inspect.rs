//! `kemkit inspect`.

use std::io::Read;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::{Context, Result, anyhow};
use base16ct::lower::encode_string as hex;
use clap::Args;
use kemkit::keyfile;
use kemkit::mkem::Setup;
use kemkit_tls::cert::{self, Certificate, Crl, Role};
use serde_json::{Map, Value, json};

use crate::cert::date;
use crate::key_input::{self, KeyInput, Opened};
use crate::{age, files, group, output};

#[derive(Args)]
pub struct Inspect {
    /// A private key, public key, certificate, revocation list, age file, or a group's file
    file: PathBuf,
    #[command(flatten)]
    input: KeyInput,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Inspect {
    pub fn run(self) -> Result<()> {
        let inputs = || self.input.password_file.iter().chain([&self.file]);
        files::check_output(inputs(), "-".as_ref(), false)?;
        files::ensure_one_stdin(inputs())?;
        let ((source, size), name) = (files::open(&self.file)?, files::name(&self.file));
        let bytes = files::read_from(&source, size, keyfile::MAX_LEN);
        let bytes = bytes.with_context(|| format!("cannot read {name}"))?;
        if kemkit_group::Kind::of(&bytes).is_some() {
            let (file, password_file, json) = (self.file, self.input.password_file, self.json);
            return group::Inspect { file, password_file, json }.show(bytes.chain(&source), size);
        }
        if age::inspect::is_age_file(&bytes) {
            let (text, fields) = age::inspect::describe(bytes.chain(&source)).context(name)?;
            return if self.json { output::json(fields) } else { output::line(text) };
        }
        let all = self.describe(&bytes).map_err(|error| self.with_hint(error));
        let mut all = all.with_context(|| files::name(&self.file))?;
        if !self.json {
            return output::line(
                Vec::from_iter(all.iter().map(|it| it.lines.join("\n"))).join("\n\n"),
            );
        }
        let mut first = all.remove(0).fields;
        if !all.is_empty() {
            first.insert("others".into(), all.into_iter().map(|other| other.fields).collect());
        }
        output::json(first.into())
    }

    /// An authority's key has nothing to show that its certificate lacks.
    fn with_hint(&self, error: anyhow::Error) -> anyhow::Error {
        let is_signing_key =
            matches!(error.downcast_ref(), Some(keyfile::Error::Unsupported { .. }));
        match files::beside(&self.file, ".crt").filter(|path| is_signing_key && path.is_file()) {
            Some(path) => {
                anyhow!("{error}. If it is an authority's, inspect {}", path.display())
            }
            None => error,
        }
    }

    /// Describes each thing in a file. There is at least one.
    fn describe(&self, bytes: &[u8]) -> Result<Vec<Description>> {
        let password = || self.input.password(&self.file);
        let key = key_input::decode_all(bytes, self.input.algorithm, password)
            .and_then(key_input::only_one);
        let (certificates, lists) = (Certificate::read_all(bytes), Crl::read_all(bytes));
        let mut certificates = certificates.unwrap_or_default();
        let mut all = Vec::new();
        match key {
            Ok(key) => {
                let is_own =
                    |it: &Certificate| it.encapsulation_key() == Ok(key.encapsulation_key());
                let own = certificates.iter().position(is_own).map(|at| certificates.remove(at));
                all.push(Description::of_key(&key).with_certificate(own.as_ref())?);
            }
            // An authority's key signs, so the reader of KEM keys knows neither it nor its lists.
            Err(error) if !is_of_another_kind(&error) => return Err(error),
            Err(error) => match &lists {
                _ if certificates.first().is_some_and(Certificate::is_authority) => {}
                Ok(_) => {}
                Err(cert::Error::NotACrl) => return Err(error),
                Err(cert::Error::MalformedCrl { .. }) if !has_crl_label(bytes) => {
                    return Err(error);
                }
                Err(refusal) => return Err(refusal.clone().into()),
            },
        }
        for certificate in &certificates {
            all.push(Description::of_holder(certificate).with_certificate(Some(certificate))?);
        }
        all.extend(lists.iter().flatten().map(|list| Description::of_list(list, self.json)));
        Ok(all)
    }
}

fn is_of_another_kind(error: &anyhow::Error) -> bool {
    use keyfile::Error::{Malformed, Unsupported};
    matches!(error.downcast_ref(), Some(Unsupported { .. } | Malformed { .. }))
}

fn has_crl_label(bytes: &[u8]) -> bool {
    kemkit_wire::pem::boundaries(bytes).any(|boundary| boundary.label == "X509 CRL")
}

/// One thing in a file, as lines for people and as fields for programs.
#[derive(Default)]
struct Description {
    lines: Vec<String>,
    fields: Map<String, Value>,
}

impl Description {
    fn line(&mut self, label: &str, text: impl AsRef<str>) {
        self.lines.push(format!("{label:<13}{}", output::escape(text.as_ref())));
    }

    fn field(&mut self, name: &str, value: impl Into<Value>) {
        self.fields.insert(name.into(), value.into());
    }

    fn both(&mut self, name: &str, text: &str) {
        self.line(name, text);
        self.field(name, text);
    }

    fn list(&mut self, name: &str, items: Vec<String>) {
        self.line(name, if items.is_empty() { "none".into() } else { items.join(", ") });
        self.field(name, items);
    }

    fn of_key(file: &Opened) -> Self {
        let (mut it, public, format) = (Self::default(), file.encapsulation_key(), file.format());
        let (algorithm, status) = (public.algorithm(), public.algorithm().status());
        it.both("kind", if file.form().is_some() { "private key" } else { "public key" });
        it.line("algorithm", format!("{algorithm} ({status})"));
        it.field("alg", algorithm.name());
        it.field("status", status.to_string());

        let form = file.form().map(|form| form.to_string());
        let shown_form = form.as_ref().map(|form| format!(", form: {form}")).unwrap_or_default();
        let protection = if file.is_encrypted() { ", under a password" } else { "" };
        it.line("format", format!("{format}{shown_form}{protection}"));
        it.field("format", format);
        it.field("form", form);
        it.field("encrypted", file.is_encrypted());

        it.both("fingerprint", &output::fingerprint(public.fingerprint()));
        let matrix = Setup::of(&public).ok().map(|setup| hex(setup.matrix_seed()));
        // CSIDH has none.
        let matrix = matrix.filter(|seed| !seed.is_empty());
        for (name, text) in [("matrix", matrix.as_deref()), ("warning", algorithm.warning())] {
            text.into_iter().for_each(|text| it.line(name, text));
            it.field(name, text);
        }
        it
    }

    /// The key in a certificate other than that of the file's own key.
    fn of_holder(certificate: &Certificate) -> Self {
        let mut it = Self::default();
        it.both("kind", if certificate.is_authority() { "authority" } else { "certificate" });
        let kem_key = certificate.encapsulation_key().ok();
        let algorithm = certificate.signing_algorithm().map(|algorithm| algorithm.to_string());
        let algorithm = algorithm.or(kem_key.as_ref().map(|key| key.algorithm().to_string()));
        it.line("algorithm", algorithm.as_deref().unwrap_or("one that kemkit cannot use"));
        it.field("alg", algorithm);
        if let Some(key) = kem_key {
            it.both("fingerprint", &output::fingerprint(key.fingerprint()));
        }
        it
    }

    fn with_certificate(mut self, certificate: Option<&Certificate>) -> Result<Self> {
        let Some(certificate) = certificate else { return Ok(self) };
        self.both("subject", &certificate.subject());
        if !certificate.is_authority() {
            self.list("names", certificate.names()?);
        }
        let role = |role| if role == Role::Server { "server".into() } else { "client".into() };
        self.list("roles", certificate.roles().into_iter().map(role).collect());
        if certificate.is_authority() {
            let may_revoke = certificate.may_revoke();
            self.line("may revoke", if may_revoke { "yes" } else { "no: it lacks cRLSign" });
            self.field("may_revoke", may_revoke);
        }
        self.both("issuer", &certificate.issuer());
        self.both("serial", &certificate.serial());
        self.dates(certificate.validity(), ["not_before", "not_after"], "expired");
        Ok(self)
    }

    /// Only JSON has the entries, of which there may be very many.
    fn of_list(list: &Crl, with_entries: bool) -> Self {
        let mut it = Self::default();
        it.both("kind", "revocation list");
        it.both("issuer", &list.issuer());
        // A string, since the number may be too large for a reader of JSON.
        let number = list.number().map(|number| number.to_string());
        it.line("number", number.as_deref().unwrap_or("none"));
        it.field("number", number);
        it.dates(list.validity(), ["this_update", "next_update"], "stale");
        it.line("revoked", format!("{} certificate(s)", list.len()));
        if with_entries {
            let entry = |(serial, time)| json!({ "serial": serial, "date": date(time) });
            it.field("revoked", Vec::from_iter(list.revoked().map(entry)));
        }
        it
    }

    fn dates(&mut self, validity: RangeInclusive<SystemTime>, names: [&str; 2], when_over: &str) {
        let ((start, end), now) = (validity.into_inner(), SystemTime::now());
        for (name, time) in names.into_iter().zip([start, end]) {
            self.line(&name.replace('_', " "), date(time));
            self.field(name, date(time));
        }
        let state = if now > end {
            when_over
        } else if now < start {
            "not yet valid"
        } else {
            "current"
        };
        self.both("dates", state);
    }
}
