//! Unwinds native code by its library's tables, since it keeps no chain of frame pointers.
//!
//! Windows' own search of the tables takes a lock, which the suspended thread may hold.
//! See <https://learn.microsoft.com/en-us/cpp/build/exception-handling-x64>.

#![allow(unsafe_code)]

use std::mem::zeroed;
use std::ptr::{null, with_exposed_provenance};
use std::sync::OnceLock;

use jitscope_core::event::CodeAddr;
use pe_unwind_info::x86_64::{FunctionTableEntries, Register, UnwindState, XmmRegister};
use windows_sys::Win32::System::Diagnostics::Debug::{
    IMAGE_DIRECTORY_ENTRY_EXCEPTION, IMAGE_NT_HEADERS64,
};
use windows_sys::Win32::System::LibraryLoader::GetModuleHandleA;
use windows_sys::Win32::System::Memory::{MEM_IMAGE, MEMORY_BASIC_INFORMATION, VirtualQuery};

use crate::Caller;
use crate::system::Registers;

/// Where a DOS header has the offset of the PE header.
const HEADER_OFFSET: usize = 0x3c;

/// The program and ntdll are never unloaded, and hold most samples.
static LASTING: OnceLock<[Image; 2]> = OnceLock::new();

/// A loaded library. It must not be kept past the moment at which a thread is known to be in it.
#[derive(Clone, Copy)]
pub(super) struct Image {
    pub base: u64,
    pub size: u32,
    /// The offset and size of its table of functions.
    functions: (u32, u32),
}

struct Unwinding<R> {
    general: [u64; 16],
    read: R,
}

/// Call it before a thread is suspended.
pub(super) fn prepare() {
    // SAFETY: both are loaded, and a module's handle is the address of its image.
    let image = |name| unsafe { Image::at_base(GetModuleHandleA(name).expose_provenance() as u64) };
    LASTING.get_or_init(|| [null(), c"ntdll.dll".as_ptr().cast()].map(image));
}

pub(crate) fn native_callers(
    registers: &Registers,
    read: impl Fn(u64) -> Option<u64>,
) -> impl Iterator<Item = Caller> {
    let (mut state, mut address) = (Unwinding { general: registers.general, read }, registers.pc);
    let mut image: Option<Image> = None;
    std::iter::from_fn(move || {
        image = image.filter(|it| it.holds(address)).or_else(|| image_at(address));
        let (image, below) = (image?, state.read_register(Register::RSP));
        let table = image.from(image.functions.0)?.get(..image.functions.1 as usize)?;
        let offset = (address - image.base) as u32;
        address = FunctionTableEntries::parse(table)
            .unwind_frame(&mut state, move |offset| image.from(offset), offset)
            .filter(|&address| address != 0)?;
        let [sp, fp] = [Register::RSP, Register::RBP].map(|it| state.read_register(it));
        (sp > below).then_some(Caller { return_address: CodeAddr(address), sp, fp })
    })
    .fuse()
}

/// `None` for generated code.
pub(super) fn image_at(address: u64) -> Option<Image> {
    let lasting = LASTING.get()?.iter().find(|image| image.holds(address)).copied();
    // SAFETY: the kernel checks the address, and says where the image that holds it starts.
    lasting.or_else(|| unsafe {
        let mut region: MEMORY_BASIC_INFORMATION = zeroed();
        VirtualQuery(with_exposed_provenance(address as usize), &mut region, size_of_val(&region));
        (region.Type == MEM_IMAGE)
            .then(|| Image::at_base(region.AllocationBase.expose_provenance() as u64))
    })
}

impl Image {
    /// # Safety
    ///
    /// An image must be mapped there.
    unsafe fn at_base(base: u64) -> Self {
        let start = with_exposed_provenance::<u8>(base as usize);
        // SAFETY: the loader has checked its headers.
        let header = unsafe {
            let offset = start.add(HEADER_OFFSET).cast::<u32>().read() as usize;
            start.add(offset).cast::<IMAGE_NT_HEADERS64>().read_unaligned().OptionalHeader
        };
        let table = header.DataDirectory[usize::from(IMAGE_DIRECTORY_ENTRY_EXCEPTION)];
        Self { base, size: header.SizeOfImage, functions: (table.VirtualAddress, table.Size) }
    }

    fn holds(&self, address: u64) -> bool {
        address.wrapping_sub(self.base) < self.size.into()
    }

    /// The rest of it. Only its code and tables may be read.
    pub fn from(self, offset: u32) -> Option<&'static [u8]> {
        let length = self.size.checked_sub(offset)? as usize;
        let start = with_exposed_provenance(self.base as usize + offset as usize);
        // SAFETY: the whole image is mapped while the thread stands in it.
        Some(unsafe { std::slice::from_raw_parts(start, length) })
    }
}

impl<R: Fn(u64) -> Option<u64>> UnwindState for Unwinding<R> {
    fn read_register(&mut self, register: Register) -> u64 {
        self.general[register as usize]
    }

    fn read_stack(&mut self, address: u64) -> Option<u64> {
        (self.read)(address)
    }

    fn write_register(&mut self, register: Register, value: u64) {
        self.general[register as usize] = value;
    }

    fn write_xmm_register(&mut self, _: XmmRegister, _: u128) {}
}
