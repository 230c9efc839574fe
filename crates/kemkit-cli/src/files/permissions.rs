//! Letting the same people at a new file as at the one that it replaces.

use std::fs::File;
use std::io;

/// The caller has already tried to give `new` the owner and the group of `old`. On Windows,
/// `new` was created with the access list of `old`.
pub(super) fn copy(old: &File, new: &File) -> io::Result<()> {
    let metadata = old.metadata()?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let group_matters = (metadata.mode() >> 3) & 0o7 != metadata.mode() & 0o7;
        if group_matters && new.metadata()?.gid() != metadata.gid() {
            return Err(io::Error::other("you are not in its group, which would lose it"));
        }
    }
    #[cfg(target_os = "linux")]
    copy_attributes(old, new)?;
    new.set_permissions(metadata.permissions())
}

/// Copies the access list, without which the mode would give its mask to the whole group. The user's
/// own attributes and SELinux's label are copied where the system allows it.
#[cfg(target_os = "linux")]
fn copy_attributes(old: &File, new: &File) -> io::Result<()> {
    use rustix::fs::{XattrFlags, fgetxattr, flistxattr, fremovexattr, fsetxattr};

    const ACCESS_LIST: &[u8] = b"system.posix_acl_access";
    /// Linux allows no more than this for the names together, or for one value.
    const MAX_LEN: usize = 64 << 10;

    // The new file may have inherited a list from its folder.
    let _ = fremovexattr(new, ACCESS_LIST);
    let (mut names, mut value) = (vec![0; MAX_LEN], vec![0; MAX_LEN]);
    // Not every file system has attributes.
    let len = flistxattr(old, &mut names[..]).unwrap_or(0);
    let mut copy = |name: &[u8]| {
        let len = fgetxattr(old, name, &mut value[..])?;
        fsetxattr(new, name, &value[..len], XattrFlags::empty())
    };
    let names = names[..len].split(|&byte| byte == 0);
    // These come first, because the access list may take away the right to write them.
    for name in
        names.clone().filter(|name| name.starts_with(b"user.") || name == b"security.selinux")
    {
        let _ = copy(name);
    }
    Ok(names.filter(|&name| name == ACCESS_LIST).try_for_each(copy)?)
}
