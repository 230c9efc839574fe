//! Finding a function in the vDSO, the shared object that Linux maps into every process.
//!
//! `dlsym` would do this only in a program that is linked dynamically with glibc.

use core::ffi::{CStr, c_void};
use core::{ptr, slice};

use libc::{Elf64_Ehdr, Elf64_Phdr, Elf64_Sym};

// The tags of the dynamic section, and the type of a symbol that is a function.
const DT_NULL: u64 = 0;
const DT_STRTAB: u64 = 5;
const DT_SYMTAB: u64 = 6;
const STT_FUNC: u8 = 2;

/// The address of the vDSO's function `name`, if the process has a vDSO and it has that function.
pub fn find_function(name: &CStr) -> Option<*const c_void> {
    let (image, dynamic) = loaded_segment()?;
    let offset_of = |tag| {
        let entries = records::<[u64; 2]>(dynamic);
        let [_, address] = entries.take_while(|e| e[0] != DT_NULL).find(|e| e[0] == tag)?;
        Some(address as usize)
    };
    // Nothing gives the number of symbols, but the kernel's linker scripts put their names next.
    let (symbols, names) = (offset_of(DT_SYMTAB)?, offset_of(DT_STRTAB)?);
    let (symbols, names) = (image.get(symbols..names)?, image.get(names..)?);
    let mut matches = records::<Elf64_Sym>(symbols).filter(|symbol| {
        let is_defined_function = symbol.st_info & 0xf == STT_FUNC && symbol.st_shndx != 0;
        let text = names.get(symbol.st_name as usize..).unwrap_or_default();
        is_defined_function && text.starts_with(name.to_bytes_with_nul())
    });
    // A second symbol of the name would be another version, whose interface is unknown.
    let symbol = matches.next().filter(|_| matches.next().is_none())?;
    Some(image.get(symbol.st_value as usize..)?.as_ptr().cast())
}

/// The vDSO's code and tables, in which an address is an offset, and its dynamic section.
fn loaded_segment() -> Option<(&'static [u8], &'static [u8])> {
    // SAFETY: the call has no preconditions.
    let address = unsafe { libc::getauxval(libc::AT_SYSINFO_EHDR) };
    let start = ptr::with_exposed_provenance::<u8>(address as usize);
    // SAFETY: unless it is null, the address is that of an ELF image for this architecture, which
    // stays mapped and unchanged. Its header says where its program headers are.
    let segments: &[Elf64_Phdr] = unsafe {
        let header = start.cast::<Elf64_Ehdr>().as_ref()?;
        slice::from_raw_parts(start.add(header.e_phoff as usize).cast(), header.e_phnum.into())
    };
    let of_type = |wanted| segments.iter().find(|segment| segment.p_type == wanted);
    let loaded = of_type(libc::PT_LOAD).filter(|s| s.p_offset == 0 && s.p_vaddr == 0)?;
    // SAFETY: the segment begins with the header, and all of it is mapped.
    let image = unsafe { slice::from_raw_parts(start, loaded.p_filesz as usize) };
    Some((image, image.get(of_type(libc::PT_DYNAMIC)?.p_offset as usize..)?))
}

/// A record of ELF's that is made of integers, so that any bytes are one.
trait Record {}
impl Record for [u64; 2] {}
impl Record for Elf64_Sym {}

/// The whole records that `bytes` holds.
fn records<T: Record>(mut bytes: &[u8]) -> impl Iterator<Item = T> {
    core::iter::from_fn(move || {
        let record = bytes.split_off(..size_of::<T>())?;
        // SAFETY: there are enough bytes, and any bytes are a `T`.
        Some(unsafe { record.as_ptr().cast::<T>().read_unaligned() })
    })
}
