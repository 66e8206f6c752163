//! Job objects, by which Windows groups processes.

use std::io;
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle, RawHandle};
use std::process::Child;
use std::ptr::{null, null_mut};

use windows_sys::Win32::System::JobObjects::*;
use windows_sys::Win32::System::Threading::GetCurrentProcess;

/// A group of processes.
pub struct Job(OwnedHandle);

impl Job {
    /// Kills the child, but not its children, when it is dropped or this process ends in any way.
    pub fn that_kills(child: &Child) -> io::Result<Self> {
        let limits = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK;
        Self::new(child.as_raw_handle(), limits)
    }

    /// Holds this process and all that it starts from now on, and does nothing to them.
    pub fn of_descendants() -> io::Result<Self> {
        // SAFETY: it only returns a constant.
        Self::new(unsafe { GetCurrentProcess() }, 0)
    }

    /// How many of its processes are running.
    pub fn processes(&self) -> Option<u32> {
        let mut facts = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        let (class, size) = (JobObjectBasicAccountingInformation, size_of_val(&facts) as u32);
        // SAFETY: the record is of the class and size that are passed.
        let is_known = unsafe {
            let job = self.0.as_raw_handle();
            QueryInformationJobObject(job, class, (&raw mut facts).cast(), size, null_mut()) != 0
        };
        is_known.then_some(facts.ActiveProcesses)
    }

    fn new(process: RawHandle, flags: JOB_OBJECT_LIMIT) -> io::Result<Self> {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        // A program that asks to start a child outside its job must still be able to.
        limits.BasicLimitInformation.LimitFlags = flags | JOB_OBJECT_LIMIT_BREAKAWAY_OK;
        let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
        // SAFETY: the new handle is ours, and the record is of the class and size that are passed.
        unsafe {
            let job = HandleOrNull::from_raw_handle(CreateJobObjectW(null(), null()));
            let job = OwnedHandle::try_from(job).map_err(|_| io::Error::last_os_error())?;
            let handle = job.as_raw_handle();
            let is_set_up =
                SetInformationJobObject(handle, class, (&raw const limits).cast(), size) != 0
                    && AssignProcessToJobObject(handle, process) != 0;
            if is_set_up { Ok(Self(job)) } else { Err(io::Error::last_os_error()) }
        }
    }
}
