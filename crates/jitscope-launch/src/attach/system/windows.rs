//! A process as Windows shows it. Its command line, folder and variables are read from its memory.

#![allow(unsafe_code)]

use std::ffi::OsString;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};
use std::os::windows::ffi::OsStringExt;
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::path::{Path, PathBuf};
use std::ptr::{null_mut, without_provenance};
use std::{fs, io, slice};

use anyhow::{Result, anyhow, ensure};
use windows_sys::Wdk::System::Threading::{NtQueryInformationProcess, ProcessBasicInformation};
use windows_sys::Win32::Foundation::{LocalFree, WAIT_TIMEOUT};
use windows_sys::Win32::NetworkManagement::IpHelper::{
    GetExtendedTcpTable, MIB_TCP6ROW_OWNER_PID, MIB_TCPROW_OWNER_PID, TCP_TABLE_OWNER_PID_LISTENER,
};
use windows_sys::Win32::System::Diagnostics::Debug::ReadProcessMemory;
use windows_sys::Win32::System::Threading::{
    OpenProcess, PROCESS_QUERY_INFORMATION, PROCESS_SYNCHRONIZE, PROCESS_VM_READ,
    WaitForSingleObject,
};
use windows_sys::Win32::UI::Shell::CommandLineToArgvW;

use super::{Listener, holds_node, node_options_in};
use crate::question::ask;

/// Offsets in the process's `PEB`, and then in its `RTL_USER_PROCESS_PARAMETERS`.
const PARAMETERS: usize = 0x20;
const FOLDER: usize = 0x38;
const PROGRAM: usize = 0x60;
const COMMAND_LINE: usize = 0x70;
const VARIABLES: usize = 0x80;
const VARIABLE_BYTES: usize = 0x3f0;
const MOST_TEXT_BYTES: usize = 4 << 20;
const MOST_TABLE_WORDS: usize = 256 << 10;
/// `AF_INET` and `AF_INET6`.
const FAMILIES: [u32; 2] = [2, 23];

pub struct Process {
    pid: u32,
    /// While this is open, the id cannot come to mean another process.
    handle: OwnedHandle,
    parameters: usize,
    program: PathBuf,
}

impl Process {
    /// `None` if there is no such process.
    pub fn open(pid: u32) -> Option<Result<Self>> {
        let rights = PROCESS_QUERY_INFORMATION | PROCESS_VM_READ | PROCESS_SYNCHRONIZE;
        // SAFETY: the new handle is ours.
        match unsafe { HandleOrNull::from_raw_handle(OpenProcess(rights, 0, pid)) }.try_into() {
            Ok(handle) => {
                Some(Self { pid, handle, parameters: 0, program: PathBuf::new() }.checked())
            }
            Err(_) => {
                (io::Error::last_os_error().kind() == io::ErrorKind::PermissionDenied).then(|| {
                    Err(anyhow!("is another user's, or elevated: run jitscope in the same way"))
                })
            }
        }
    }

    pub fn program(&self) -> &Path {
        &self.program
    }

    pub fn args(&self) -> Vec<OsString> {
        let (line, mut count) =
            ([self.text(COMMAND_LINE).unwrap_or_default(), vec![0]].concat(), 0);
        // SAFETY: the line ends in a zero, as does each of the `count` words, which are then freed.
        unsafe {
            let words = CommandLineToArgvW(line.as_ptr(), &mut count);
            let word = |index| {
                let start = *words.add(index);
                let length = (0..).take_while(|&at| *start.add(at) != 0).count();
                OsString::from_wide(slice::from_raw_parts(start, length))
            };
            let args = (0..count as usize).map(word).collect();
            LocalFree(words.cast());
            args
        }
    }

    pub fn node_options(&self) -> String {
        let [start, bytes] = [VARIABLES, VARIABLE_BYTES].map(|it| self.word(self.parameters + it));
        let all = start.zip(bytes).and_then(|(start, bytes)| self.units(start, bytes));
        node_options_in(
            all.unwrap_or_default().split(|&unit| unit == 0).map(String::from_utf16_lossy),
        )
    }

    pub fn cwd(&self) -> Option<PathBuf> {
        Some(Path::new(&OsString::from_wide(&self.text(FOLDER)?)).components().collect())
    }

    pub fn is_running(&self) -> bool {
        // SAFETY: the handle is open.
        unsafe { WaitForSingleObject(self.handle.as_raw_handle(), 0) == WAIT_TIMEOUT }
    }

    pub fn sees(&self, _: &Path) -> bool {
        true
    }

    /// Node has a function for this, which starts a thread in the other process.
    pub fn ask_for_inspector(&self) -> Result<()> {
        ensure!(
            tells_owners(),
            "is left alone, since this system does not tell which process has a port"
        );
        let script = format!(
            "try {{ process._debugProcess({}), '' }} catch (it) {{ it.message }}",
            self.pid
        );
        let problem = ask(&self.program, &["--print", &script]).unwrap_or_else(|problem| problem);
        ensure!(
            problem.trim().is_empty(),
            "cannot be asked to open its inspector: {}",
            problem.trim()
        );
        Ok(())
    }

    pub fn listeners(&self) -> Vec<Listener> {
        let four = rows(FAMILIES[0]).into_iter().map(|it: MIB_TCPROW_OWNER_PID| {
            (IpAddr::from(it.dwLocalAddr.to_ne_bytes()), it.dwLocalPort, it.dwOwningPid)
        });
        let six = (rows(FAMILIES[1]).into_iter()).map(|it: MIB_TCP6ROW_OWNER_PID| {
            (it.ucLocalAddr.into(), it.dwLocalPort, it.dwOwningPid)
        });
        let listener = |(host, port, pid): (IpAddr, u32, u32)| {
            Listener::new(
                SocketAddr::new(host, u16::from_be(port as u16)),
                pid == self.pid,
                pid.into(),
            )
        };
        four.chain(six).filter_map(listener).collect()
    }

    pub fn files_in(&self, folder: &Path) -> Vec<PathBuf> {
        let all = fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
        let logs = all.filter(|file| file.extension().is_some_and(|it| it == "log"));
        logs.filter(|file| self.still_has(file, folder)).collect()
    }

    /// A file that another process has open cannot be opened without sharing it.
    pub fn still_has(&self, file: &Path, _: &Path) -> bool {
        use std::os::windows::fs::OpenOptionsExt;
        fs::File::options().read(true).share_mode(0).open(file).is_err() && file.exists()
    }

    fn checked(mut self) -> Result<Self> {
        ensure!(self.is_running(), "has ended");
        // The second word of `PROCESS_BASIC_INFORMATION` is the address of the `PEB`.
        let mut facts = [0_usize; 6];
        // SAFETY: the record has the size that is passed.
        unsafe {
            let (process, size) = (self.handle.as_raw_handle(), size_of_val(&facts) as u32);
            NtQueryInformationProcess(
                process,
                ProcessBasicInformation,
                facts.as_mut_ptr().cast(),
                size,
                null_mut(),
            )
        };
        self.parameters = self.word(facts[1] + PARAMETERS).unwrap_or(0);
        let program = self.text(PROGRAM).ok_or_else(|| anyhow!("cannot be looked at"))?;
        self.program = OsString::from_wide(&program).into();
        ensure!(holds_node(&self.program), "is no Node: it runs {}", self.program.display());
        Ok(self)
    }

    /// A `UNICODE_STRING` has its length in bytes first, and its address in the next word.
    fn text(&self, field: usize) -> Option<Vec<u16>> {
        let at = self.parameters + field;
        self.units(self.word(at + size_of::<usize>())?, usize::from(self.word(at)? as u16))
    }

    fn word(&self, address: usize) -> Option<usize> {
        let units = self.units(address, size_of::<usize>())?;
        Some(units.iter().rev().fold(0, |word, &unit| word << u16::BITS | usize::from(unit)))
    }

    fn units(&self, address: usize, bytes: usize) -> Option<Vec<u16>> {
        let mut units = vec![0_u16; bytes.min(MOST_TEXT_BYTES) / 2];
        let (process, size) = (self.handle.as_raw_handle(), size_of_val(&units[..]));
        // SAFETY: the kernel writes only within the buffer, and checks the other address itself.
        let is_read = unsafe {
            ReadProcessMemory(
                process,
                without_provenance(address),
                units.as_mut_ptr().cast(),
                size,
                null_mut(),
            ) != 0
        };
        is_read.then_some(units)
    }
}

/// Wine 8 does not. An inspector would then be opened, and never found or closed.
fn tells_owners() -> bool {
    TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).is_ok_and(|_listening| {
        let is_ours = |it: &MIB_TCPROW_OWNER_PID| it.dwOwningPid == std::process::id();
        rows(FAMILIES[0]).iter().any(is_ours)
    })
}

/// `Row` must be that of the family. A table is a count and then its rows.
fn rows<Row: Copy>(family: u32) -> Vec<Row> {
    let mut table = vec![0_u32; MOST_TABLE_WORDS];
    let mut size = size_of_val(&table[..]) as u32;
    // SAFETY: the buffer has the size that is passed, and on success holds that many rows of numbers.
    unsafe {
        let status = GetExtendedTcpTable(
            table.as_mut_ptr().cast(),
            &mut size,
            0,
            family,
            TCP_TABLE_OWNER_PID_LISTENER,
            0,
        );
        let count = if status == 0 { table[0] as usize } else { 0 };
        slice::from_raw_parts(table.as_ptr().add(1).cast(), count).to_vec()
    }
}
