//! `kemkit rekey`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use kemkit_age::Recipients;
use kemkit_age::internal::Sealed;

use super::audience::Audience;
use super::keyring::{Identities, Keyring};
use super::streams::explain;
use crate::files::{self, Rewrite};
use crate::progress::Reading;
use crate::{output, usage};

#[derive(Args)]
#[command(
    after_help = "The recipients replace the old ones, so name everyone who is to keep access. \
    A file that fails stays as it was, and the others are still rekeyed."
)]
pub struct Rekey {
    /// An age file, which is replaced
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    audience: Audience,
    #[command(flatten)]
    identities: Identities,
}

impl Rekey {
    pub fn run(self) -> Result<()> {
        self.audience.ensure_some()?;
        files::ensure_one_stdin(self.identities.paths().chain(self.audience.paths()))?;
        if let Some(stream) = self.files.iter().find(|path| files::is_stream(path)) {
            let name = files::name(stream);
            return Err(usage(format!("rekey replaces files, and {name} is a stream")));
        }
        let recipients = self.audience.gather(self.identities.input.algorithm, &self.files[0])?;
        let mut keyring = Keyring::load(&self.identities)?;

        // A second turn would fail if the key is not among the new recipients.
        let mut seen = HashSet::new();
        let is_new = |path: &&PathBuf| seen.insert(path.canonicalize().unwrap_or(path.into()));
        let (paths, mut failures) = (Vec::from_iter(self.files.iter().filter(is_new)), 0);
        for path in &paths {
            match self.rekey(path, &mut keyring, &recipients) {
                Ok(()) => {}
                Err(error) if paths.len() == 1 => return Err(error),
                Err(error) => {
                    output::note(format_args!("error: {error:#}"));
                    failures += 1;
                }
            }
        }
        if failures < paths.len() && keyring.is_left_out_of(&recipients) {
            output::note("warning: the key at -i is not among the new recipients");
        }
        match paths.len() - failures {
            _ if failures == 0 => Ok(()),
            0 => bail!("no file was rekeyed"),
            done => bail!(
                "{done} of {} files were rekeyed; those named above still have their old recipients",
                paths.len()
            ),
        }
    }

    fn rekey(&self, path: &Path, keyring: &mut Keyring, recipients: &Recipients) -> Result<()> {
        // `rekey *.age -i key.age` would otherwise lock the key inside itself.
        ensure!(
            !self.identities.paths().any(|key| files::is_same_file(key, path)),
            "{}: it is the key or the password that this command reads",
            path.display()
        );
        let (old, file) =
            Rewrite::open(path).with_context(|| format!("cannot rekey {}", path.display()))?;
        let explain = |error| explain(error, path, path);
        let file = Sealed::read(Reading::new(file, Some(old.size()))?).map_err(explain)?;
        let key = keyring.unlock(&file, path).with_context(|| files::name(path))?;
        old.replace(|sink| {
            let around = file.rekey(&key, recipients, &|| true, sink).map_err(explain)?;
            ensure_is_prose(&around).with_context(|| files::name(path))
        })
    }
}

/// Refuses a file of another format that has an armored block in it.
fn ensure_is_prose(around_armor: &[u8]) -> Result<()> {
    ensure!(
        !around_armor.contains(&0),
        "it is a binary file with an armored one inside, such as an archive, which rekeying would damage"
    );
    // Every sops file has a value of this form, because its MAC is one.
    ensure!(
        !String::from_utf8_lossy(around_armor).contains("ENC[AES256_GCM,"),
        "it is a file of sops, whose data key would stay the same and so shut nobody out; \
         run `sops updatekeys` and then `sops rotate`"
    );
    Ok(())
}
