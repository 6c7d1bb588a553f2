//! Memory that holds machine code. It is written first, and only then made executable and no longer writable.

use region::{Allocation, Protection};

// `VirtualProtect` leaves the instruction cache to its caller, and `region` does not flush it.
#[cfg(windows)]
#[link(name = "kernel32")]
unsafe extern "system" {
    safe fn GetCurrentProcess() -> *mut std::ffi::c_void;
    safe fn FlushInstructionCache(process: *mut std::ffi::c_void, start: *const u8, length: usize) -> i32;
}

pub(super) struct Pages(Allocation);

// SAFETY: nothing writes to them once they are made, and any thread may unmap them.
unsafe impl Send for Pages {}
// SAFETY: as above.
unsafe impl Sync for Pages {}

impl Pages {
    pub fn new(code: &[u8]) -> region::Result<Pages> {
        let mut pages = region::alloc(code.len().max(1), Protection::READ_WRITE)?;
        // SAFETY: the pages are new, ours alone, and at least as long as the code.
        unsafe {
            pages.as_mut_ptr::<u8>().copy_from_nonoverlapping(code.as_ptr(), code.len());
            region::protect(pages.as_ptr::<u8>(), pages.len(), Protection::READ_EXECUTE)?;
        }
        #[cfg(windows)]
        FlushInstructionCache(GetCurrentProcess(), pages.as_ptr(), pages.len());
        Ok(Pages(pages))
    }

    pub fn start(&self) -> *const u8 {
        self.0.as_ptr()
    }
}
