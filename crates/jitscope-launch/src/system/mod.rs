//! All that launching needs of a system, besides `jitscope-os`. Each folder provides:
//!
//! | Item | Job |
//! |---|---|
//! | `run`, `exit_like`, `act_as_helper` | Stand between the user and the command without being noticed. |
//! | `Descendants` | Tells whether a process of the run has outlived it. |
//! | `end_with_its_children` | Ends a process that was `set_apart`, and its children where the system groups them. |
//! | `SHIM`, `place_shim`, `started_as`, `set_name` | Put this program on PATH as Node, and pass for Node. |
//! | `HeldPreload` | Names the preload so that it can be taken back from workers. |
//! | `cache_folder`, `lasting_temp_folder`, `spare_temp_folder` | Say where files go. |
//! | `create_private_folder`, `others_can_replace_files_in`, `let_all_read`, `check_writable` | Set and check rights. |
//! | `most_open_files`, `most_file_bytes` | Give this process's limits. |
//! | `DISCARDING_FILE` | Names a file for V8's code traces, where an ordinary one will not do. |

#[cfg(unix)]
mod posix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub use posix::*;
#[cfg(windows)]
pub use windows::*;
