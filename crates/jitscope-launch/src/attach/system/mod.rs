//! Another process, as each system shows it. Each provides a `Process` with these methods:
//!
//! | Method | Job |
//! |---|---|
//! | `open` | Refuses all but a running Node of this user's. Its error reads well after the process's name. |
//! | `program`, `args`, `node_options`, `cwd`, `is_running` | Describe it. |
//! | `sees` | Whether a path means the same file to it. |
//! | `ask_for_inspector`, `listeners` | Have it open its inspector, and list the ports around it. |
//! | `files_in`, `still_has` | List its open files in a folder, and tell whether one still is. |

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(windows)]
mod windows;

use std::fs::File;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::Path;

#[cfg(target_os = "linux")]
pub(super) use linux::Process;
#[cfg(target_os = "macos")]
pub(super) use macos::Process;
use object::{Export, Object, ReadCache};
#[cfg(windows)]
pub(super) use windows::Process;

/// `node::Start`, in each format's spelling. Other runtimes offer Node's API, but not this.
const NODES_SYMBOLS: [&[u8]; 3] =
    [b"_ZN4node5StartEiPPc", b"__ZN4node5StartEiPPc", b"?Start@node@@YAHHQEAPEAD@Z"];

type Program<'f> = object::File<'f, &'f ReadCache<File>>;

/// A socket that can be reached over loopback.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Listener {
    /// Always a loopback address.
    pub address: SocketAddr,
    pub is_the_targets: bool,
    /// Tells it from another socket that has had the same address.
    identity: u64,
}

impl Listener {
    /// `None` if loopback does not reach it.
    fn new(mut address: SocketAddr, is_the_targets: bool, identity: u64) -> Option<Self> {
        address.set_ip(match address.ip() {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
            address => Some(address).filter(IpAddr::is_loopback)?,
        });
        Some(Self { address, is_the_targets, identity })
    }
}

/// Whether this program or library has Node in it.
fn holds_node(file: &Path) -> bool {
    lists_nodes_start(file, |file| Some(file.exports().ok()?.iter().map(Export::name).collect()))
}

fn lists_nodes_start(
    file: &Path,
    names: for<'f> fn(&Program<'f>) -> Option<Vec<&'f [u8]>>,
) -> bool {
    let Ok(data) = File::open(file).map(ReadCache::new) else { return false };
    let names = Program::parse(&data).ok().and_then(|program| names(&program));
    names.is_some_and(|all| all.iter().any(|name| NODES_SYMBOLS.contains(name)))
}

#[cfg(unix)]
fn is_libnode(file: &Path) -> bool {
    file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"libnode."))
}

fn node_options_in(mut variables: impl Iterator<Item = String>) -> String {
    variables.find_map(|it| Some(it.strip_prefix("NODE_OPTIONS=")?.to_owned())).unwrap_or_default()
}
