//! Job objects: a child and all that it starts, limited and ended as one.

use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::ptr::{null, null_mut};
use std::time::Duration;

use windows_sys::Win32::System::JobObjects::*;
use windows_sys::Win32::System::SystemServices::{
    JOB_OBJECT_ASSIGN_PROCESS, JOB_OBJECT_SET_ATTRIBUTES,
};
use windows_sys::Win32::System::Threading::GetCurrentProcess;

use super::handle::{check, own, wide};

/// A census counts no further.
const MAX_MEMBERS: usize = 256;

/// `JOBOBJECT_BASIC_PROCESS_ID_LIST`, with room for the list.
#[repr(C)]
struct Members {
    assigned: u32,
    listed: u32,
    pids: [usize; MAX_MEMBERS],
}

pub struct Job(OwnedHandle);

impl Job {
    pub fn create(name: Option<&str>) -> io::Result<Self> {
        let name = name.map(wide);
        let name = name.as_ref().map_or(null(), |name| name.as_ptr());
        // SAFETY: `name` is null or a C string, and the handle is new.
        unsafe { own(CreateJobObjectW(null(), name)) }.map(Self)
    }

    pub fn open(name: &str) -> io::Result<Self> {
        let (name, access) = (
            wide(name),
            JOB_OBJECT_ASSIGN_PROCESS | JOB_OBJECT_SET_ATTRIBUTES,
        );
        // SAFETY: `name` is a C string, and the handle is new.
        unsafe { own(OpenJobObjectW(access, 0, name.as_ptr())) }.map(Self)
    }

    /// For good. A process in several jobs is held to the limits of all.
    pub fn join(&self) -> io::Result<()> {
        // SAFETY: both handles are open.
        check(unsafe { AssignProcessToJobObject(self.0.as_raw_handle(), GetCurrentProcess()) })
    }

    /// Caps the memory that each member commits. A crash ends it at once, with no dialog.
    ///
    /// If `mortal`, the members die when the last handle closes, as it does when the host ends.
    pub fn cap_memory(&self, bytes: u64, mortal: bool) -> io::Result<()> {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION {
            ProcessMemoryLimit: bytes.try_into().unwrap_or(usize::MAX),
            ..Default::default()
        };
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_PROCESS_MEMORY
            | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION
            | if mortal {
                JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
            } else {
                0
            };
        self.set_limits(&limits)
    }

    pub fn admit_only_one(&self) -> io::Result<()> {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags =
            JOB_OBJECT_LIMIT_ACTIVE_PROCESS | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
        limits.BasicLimitInformation.ActiveProcessLimit = 1;
        self.set_limits(&limits)
    }

    fn set_limits(&self, limits: &JOBOBJECT_EXTENDED_LIMIT_INFORMATION) -> io::Result<()> {
        // SAFETY: the record is of the class that is named, and the call is told its size.
        check(unsafe {
            SetInformationJobObject(
                self.0.as_raw_handle(),
                JobObjectExtendedLimitInformation,
                std::ptr::from_ref(limits).cast(),
                size_of_val(limits) as u32,
            )
        })
    }

    /// Of all members, past and present.
    pub fn cpu_time(&self) -> Option<Duration> {
        let mut account = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        // SAFETY: the record is of that class.
        unsafe { self.query(JobObjectBasicAccountingInformation, &mut account) }.ok()?;
        let hundreds = account.TotalUserTime + account.TotalKernelTime;
        Some(Duration::from_nanos(hundreds as u64) * 100)
    }

    /// Process ids.
    pub fn members(&self) -> Vec<u32> {
        let mut members = Members {
            assigned: 0,
            listed: 0,
            pids: [0; MAX_MEMBERS],
        };
        // SAFETY: the record is of that class. With too many the call fails, yet lists what fits.
        let _ = unsafe { self.query(JobObjectBasicProcessIdList, &mut members) };
        let listed = members.pids.iter().take(members.listed as usize);
        listed.map(|&pid| pid as u32).collect()
    }

    /// # Safety
    /// `T` must be the record of `class`.
    unsafe fn query<T>(&self, class: JOBOBJECTINFOCLASS, record: &mut T) -> io::Result<()> {
        let (job, size) = (self.0.as_raw_handle(), size_of::<T>() as u32);
        let place = std::ptr::from_mut(record).cast();
        // SAFETY: the call is told the record's size.
        check(unsafe { QueryInformationJobObject(job, class, place, size, null_mut()) })
    }

    pub fn kill(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
    }
}
