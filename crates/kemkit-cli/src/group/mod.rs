//! `kemkit group`: one member of a group, over files.

mod apply;
mod commit;
mod deliver;
mod enter;
mod failure;
mod input;
mod inspect;
mod join;
mod member;
mod message;
mod outputs;
mod public;
mod settings;
mod show;
mod state;

use anyhow::Result;
use clap::Subcommand;

pub use inspect::Inspect;

#[derive(Subcommand)]
pub enum Command {
    /// Make a member's state, and the package that others add it with
    Init(enter::Init),
    /// Write the package of a state that is in no group yet again, with a new expiry
    Renew(enter::Renew),
    /// Start a group of one
    Create(enter::Create),
    /// Write a commit that adds members, and their welcome
    Add(commit::Add),
    /// Write a commit that removes members
    Remove(commit::Remove),
    /// Give up this member's pending removals, so that `secret` and `seal` use keys that those
    /// members have
    WithdrawRemovals(commit::WithdrawRemovals),
    /// Write a commit that replaces this member's KEM keys
    Update(commit::Update),
    /// Write a commit that also replaces this member's signing key, and so its fingerprint
    ReplaceKey(commit::ReplaceKey),
    /// Write a request to leave, which another member carries out with `remove --request`
    Leave(public::Leave),
    /// Cut one member's part out of a commit. It needs no state
    Cut(public::Cut),
    /// Apply the group's next commits or their parts, whoever made them
    Apply(apply::Apply),
    /// Enter a group, with a welcome from an inviter whom you name
    Join(join::Join),
    /// Sign a message, and encrypt it to the group
    Seal(message::Seal),
    /// Decrypt a message, name its sender, and mark it as read
    Open(message::Open),
    /// Print or set how many epochs late a message may be
    LateEpochs(settings::LateEpochs),
    /// Give a state a password, change it, or remove it
    Password(settings::Password),
    /// Print the key of the current epoch as hex
    Secret(show::Secret),
    /// List the members
    Members(show::Members),
    /// Write the group's public state, for a delivery service. It holds no secret
    PublicState(public::PublicState),
    /// Say what any file of a group is, and whom a package or a welcome is from
    Inspect(Inspect),
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Init(init) => init.run(),
            Self::Renew(renew) => renew.run(),
            Self::Create(create) => create.run(),
            Self::Add(add) => add.run(),
            Self::Remove(remove) => remove.run(),
            Self::WithdrawRemovals(withdraw) => withdraw.run(),
            Self::Update(update) => update.run(),
            Self::ReplaceKey(replace) => replace.run(),
            Self::Leave(leave) => leave.run(),
            Self::Cut(cut) => cut.run(),
            Self::Apply(apply) => apply.run(),
            Self::Join(join) => join.run(),
            Self::Seal(seal) => seal.run(),
            Self::Open(open) => open.run(),
            Self::LateEpochs(late) => late.run(),
            Self::Password(password) => password.run(),
            Self::Secret(secret) => secret.run(),
            Self::Members(members) => members.run(),
            Self::PublicState(public) => public.run(),
            Self::Inspect(inspect) => inspect.run(),
        }
    }
}
