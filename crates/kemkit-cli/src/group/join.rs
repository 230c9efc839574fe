//! `group join`, which accepts a welcome only from an inviter whom the user names or confirms.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use kemkit_group::{Kind, Welcome};

use super::input;
use super::member::describe;
use super::state::State;
use crate::{files, output, progress, usage};

#[derive(Args)]
pub struct Join {
    #[command(flatten)]
    state: State,
    /// The welcome that `group add` wrote
    welcome: PathBuf,
    /// The fingerprint or the package of the member who adds you, from a source that you trust.
    /// Without it, a terminal shows the inviter and asks
    #[arg(long, value_name = "FINGERPRINT|PACKAGE")]
    from: Option<PathBuf>,
}

impl Join {
    pub fn run(self) -> Result<()> {
        self.state.ensure_one_stdin(self.from.iter().chain([&self.welcome]))?;
        let expected = self.expected_inviter()?;
        let failure = || format!("cannot join with {}", files::name(&self.welcome));
        let bytes = input::read(&self.welcome, &[Kind::Welcome])?;
        let welcome =
            progress::during("checking the welcome", move || Welcome::from_bytes(&bytes))?
                .with_context(failure)?;
        let inviter = match expected {
            Some(fingerprint) => fingerprint,
            None => {
                // The state is not locked yet, so that no other command waits for the answer.
                self.state.read_candidate()?.check(&welcome).with_context(failure)?;
                confirm(&welcome)?
            }
        };
        let (mut file, candidate) = self.state.lock_candidate()?;
        let group = candidate.join(&welcome, inviter).with_context(failure)?;
        file.replace(&group.save())?;
        let (members, epoch) = (group.members().count(), group.epoch());
        output::note(format_args!(
            "joined a group of {members} in epoch {epoch}, invited by {}",
            describe(welcome.inviter())
        ));
        Ok(())
    }

    /// The fingerprint that `--from` gives, or `None` if the user can be asked instead.
    fn expected_inviter(&self) -> Result<Option<[u8; 32]>> {
        let Some(from) = &self.from else {
            let can_ask = io::stdin().is_terminal()
                && io::stderr().is_terminal()
                && !files::is_standard_stream(&self.welcome);
            return can_ask.then_some(None).ok_or_else(|| {
                usage(
                    "anyone can make a welcome, so name the member who adds you: \
                     --from FINGERPRINT or --from PACKAGE",
                )
            });
        };
        fingerprint_of(from).map(Some)
    }
}

/// Takes `from` as a fingerprint if it starts as one does, and as the name of a package otherwise.
fn fingerprint_of(from: &Path) -> Result<[u8; 32]> {
    let Some(digits) = from.to_str().and_then(|text| text.strip_prefix("sha256:")) else {
        let package = input::read_package(from)
            .context("--from takes a fingerprint, which starts with `sha256:`, or a package")?;
        return Ok(package.identity().fingerprint());
    };
    let bytes = base16ct::mixed::decode_vec(digits).ok().and_then(|bytes| bytes.try_into().ok());
    bytes.ok_or_else(|| usage("the fingerprint after --from must be `sha256:` and 64 hex digits"))
}

/// Shows the inviter, and returns its fingerprint if the user accepts it.
fn confirm(welcome: &Welcome) -> Result<[u8; 32]> {
    let (inviter, members) = (welcome.inviter(), welcome.members().count());
    // The name has a line of its own, so that it cannot pose as the fingerprint.
    output::note(format_args!("This welcome to a group of {members} is from"));
    output::note(format_args!("  name:        {:?}", inviter.name()));
    output::note(format_args!("  fingerprint: {}", output::fingerprint(inviter.fingerprint())));
    output::note(
        "Anyone can claim a name. Compare the fingerprint with the one that its owner gave you.",
    );
    let mut answer = String::new();
    (io::stderr().write_all(b"Join? [y/N] "))
        .and_then(|()| io::stdin().read_line(&mut answer))
        .context("cannot ask at the terminal; --from names the inviter instead")?;
    let is_yes = ["y", "yes"].iter().any(|yes| answer.trim().eq_ignore_ascii_case(yes));
    ensure!(is_yes, "did not join; the state is unchanged, and can take another welcome");
    Ok(inviter.fingerprint())
}
