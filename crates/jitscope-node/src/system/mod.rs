//! All that the addon needs of a system, besides the sampler and `jitscope-os`. Each folder provides:
//!
//! | Item | Job |
//! |---|---|
//! | `find_export`, `stay_loaded` | Find a function of Node's, and keep the addon from being unloaded. |
//! | `read_memory` | Copies from any address without a fault, and returns how much it could. |
//! | `Descriptor`, `descriptor_of`, `borrow_file` | An open file, as the kernel knows it. |
//! | `open_files` | Lists those that V8 may have opened, with their canonical paths. |
//! | `written_length`, `read_part` | Look at V8's log without moving its position. The first neither locks nor allocates. |
//! | `keep_idle_time_true` | Sees to it that sampling does not spoil libuv's count of idle time, or returns false. |
//! | `nanos_since_data` | Tells how long a request has lain in its socket, where the kernel knows. |
//! | `guard_files`, `show_deopts`, `restart` | The exports of these names. |

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(unix)]
mod posix;
#[cfg(windows)]
mod windows;

#[cfg(target_os = "linux")]
pub(crate) use linux::*;
#[cfg(target_os = "macos")]
pub(crate) use macos::*;
#[cfg(unix)]
pub(crate) use posix::*;
#[cfg(windows)]
pub(crate) use windows::*;

#[cfg(not(target_os = "linux"))]
pub(crate) fn nanos_since_data(_socket: u32) -> Option<u64> {
    None
}

/// For a system whose `copy` takes all or nothing. Returns how much could be read.
#[cfg(not(target_os = "linux"))]
fn read_whole_pages(address: u64, buffer: &mut [u8], copy: fn(u64, &mut [u8]) -> bool) -> usize {
    const SMALLEST_PAGE: u64 = 4096;
    if copy(address, buffer) {
        return buffer.len();
    }
    let mut done = 0;
    while let Some(from) = address.checked_add(done as u64) {
        let end = done + (SMALLEST_PAGE - from % SMALLEST_PAGE) as usize;
        if end >= buffer.len() || !copy(from, &mut buffer[done..end]) {
            break;
        }
        done = end;
    }
    done
}
