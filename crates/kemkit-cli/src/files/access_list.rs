//! Creating a file with an access list, on Windows.
//!
//! A new file otherwise inherits its folder's list, which outside the user's profile commonly lets
//! every user read. Setting a list afterwards would be too late, because a handle that was opened in
//! between keeps its rights. The standard library cannot pass one, so these are the command's only
//! foreign calls.

#![allow(unsafe_code)]

use std::ffi::{OsStr, c_void};
use std::fs::File;
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::{AsRawHandle, HandleOrInvalid, OwnedHandle};
use std::path::Path;
use std::ptr::{null_mut, without_provenance_mut};

use windows_sys::Win32::Foundation::{GENERIC_READ, GENERIC_WRITE, LocalFree};
use windows_sys::Win32::Security::Authorization::{
    ConvertSidToStringSidW, ConvertStringSecurityDescriptorToSecurityDescriptorW, GetSecurityInfo,
    SDDL_REVISION_1, SE_FILE_OBJECT,
};
use windows_sys::Win32::Security::{
    DACL_SECURITY_INFORMATION, GetTokenInformation, SECURITY_ATTRIBUTES, SECURITY_MAX_SID_SIZE,
    TOKEN_USER, TokenUser,
};
use windows_sys::Win32::Storage::FileSystem::{
    CREATE_NEW, CreateFileW, FILE_ATTRIBUTE_NORMAL, FILE_SHARE_DELETE, FILE_SHARE_READ,
    READ_CONTROL,
};
use windows_sys::core::BOOL;

/// A security descriptor that says who may use a file.
pub struct AccessList(Allocation);

impl AccessList {
    /// The list that the file's folder gives it.
    pub fn inherited() -> Self {
        Self(Allocation(null_mut()))
    }

    /// A list that inherits nothing, and admits only this user and those who stand in for root: the
    /// system and the administrators, who can take any file anyway.
    pub fn private() -> io::Result<Self> {
        let user = current_user()?;
        let text = format!("O:{user}D:P(A;;FA;;;{user})(A;;FA;;;SY)(A;;FA;;;BA)");
        let (text, mut descriptor) = (terminated(text.as_ref())?, Allocation(null_mut()));
        // SAFETY: the text ends with a NUL, and the call allocates the descriptor.
        check(unsafe {
            ConvertStringSecurityDescriptorToSecurityDescriptorW(
                text.as_ptr(),
                SDDL_REVISION_1,
                &mut descriptor.0,
                null_mut(),
            )
        })?;
        Ok(Self(descriptor))
    }

    /// The list of an existing file.
    pub fn of(path: &Path) -> io::Result<Self> {
        let file = File::options().access_mode(READ_CONTROL).open(path)?;
        let (mut list, mut descriptor) = (null_mut(), Allocation(null_mut()));
        // SAFETY: the handle is open, and the call allocates the descriptor.
        let status = unsafe {
            GetSecurityInfo(
                file.as_raw_handle(),
                SE_FILE_OBJECT,
                DACL_SECURITY_INFORMATION,
                null_mut(),
                null_mut(),
                &mut list,
                null_mut(),
                &mut descriptor.0,
            )
        };
        match status {
            0 => Ok(Self(descriptor)),
            _ => Err(io::Error::from_raw_os_error(status as i32)),
        }
    }

    /// Creates a file that does not exist yet. While it is open, nobody else can open it for writing.
    pub fn create(&self, path: &Path) -> io::Result<File> {
        let name = terminated(path.as_os_str())?;
        let attributes = SECURITY_ATTRIBUTES {
            nLength: size_of::<SECURITY_ATTRIBUTES>() as u32,
            lpSecurityDescriptor: self.0.0,
            bInheritHandle: 0,
        };
        // SAFETY: the name ends with a NUL, and the descriptor is valid or null. The call returns a
        // handle that nothing else owns, or the invalid one.
        let handle = unsafe {
            HandleOrInvalid::from_raw_handle(CreateFileW(
                name.as_ptr(),
                GENERIC_READ | GENERIC_WRITE,
                FILE_SHARE_READ | FILE_SHARE_DELETE,
                &attributes,
                CREATE_NEW,
                FILE_ATTRIBUTE_NORMAL,
                null_mut(),
            ))
        };
        OwnedHandle::try_from(handle).map(File::from).map_err(|_| io::Error::last_os_error())
    }
}

/// The user's identifier, as in `S-1-5-21-…`. "The owner" would not do, because the files of an elevated
/// command belong to the administrators, and the same user could not read them afterwards.
fn current_user() -> io::Result<String> {
    /// The handle that `GetCurrentProcessToken` returns, which is an inline function of the C header.
    const OWN_TOKEN: *mut c_void = without_provenance_mut(-4isize as usize);
    const LEN: usize = size_of::<TOKEN_USER>() + SECURITY_MAX_SID_SIZE as usize;

    let (mut user, mut len) = ([0u64; LEN.div_ceil(8)], 0);
    let (user, mut text) = (user.as_mut_ptr(), null_mut());
    // SAFETY: the buffer has `LEN` aligned bytes. The first call fills it with a `TOKEN_USER` that points
    // into it, and the second allocates a string that ends with a NUL.
    unsafe {
        check(GetTokenInformation(OWN_TOKEN, TokenUser, user.cast(), LEN as u32, &mut len))?;
        check(ConvertSidToStringSidW((*user.cast::<TOKEN_USER>()).User.Sid, &mut text))?;
        let _allocation = Allocation(text.cast());
        let units = (0..).map(|index| *text.add(index)).take_while(|&unit| unit != 0);
        Ok(String::from_utf16_lossy(&Vec::from_iter(units)))
    }
}

/// Memory that the system has allocated for the caller, or null.
struct Allocation(*mut c_void);

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: it came from `LocalAlloc` and has no other owner. Freeing null does nothing.
        unsafe { LocalFree(self.0) };
    }
}

fn terminated(text: &OsStr) -> io::Result<Vec<u16>> {
    match text.encode_wide().any(|unit| unit == 0) {
        true => Err(io::ErrorKind::InvalidFilename.into()),
        false => Ok(text.encode_wide().chain([0]).collect()),
    }
}

fn check(succeeded: BOOL) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
