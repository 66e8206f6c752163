//! The TCP ports that are being listened on, from the kernel's tables.

use std::collections::HashSet;
use std::fs;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::PathBuf;

use super::target::Target;

const LISTENING: &str = "0A";

/// A socket that can be reached over loopback.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Listener {
    /// Always a loopback address.
    pub address: SocketAddr,
    pub is_the_targets: bool,
    inode: u64,
}

/// All those in the target's network.
pub(super) fn around(target: &Target) -> Vec<Listener> {
    let tables = ["net/tcp", "net/tcp6"]
        .map(|it| fs::read_to_string(target.folder.join(it)).unwrap_or_default());
    let own: HashSet<PathBuf> = target.open_files().collect();
    let listener = |(address, inode)| Listener {
        address,
        is_the_targets: own.contains(&PathBuf::from(format!("socket:[{inode}]"))),
        inode,
    };
    tables.iter().flat_map(|table| table.lines()).filter_map(parse).map(listener).collect()
}

/// An address is written as 32-bit words in the machine's own byte order.
fn parse(line: &str) -> Option<(SocketAddr, u64)> {
    let fields: Vec<_> = line.split_whitespace().collect();
    let &[_, local, _, LISTENING, _, _, _, _, _, inode, ..] = &fields[..] else { return None };
    let (words, port) = local.split_once(':')?;
    let word = |at| Some(u32::from_str_radix(words.get(at..at + 8)?, 16).ok()?.to_ne_bytes());
    let bytes = (0..words.len()).step_by(8).map(word).collect::<Option<Vec<_>>>()?.concat();
    let address = match <[u8; 4]>::try_from(&bytes[..]) {
        Ok(four) => IpAddr::from(four),
        Err(_) => IpAddr::from(<[u8; 16]>::try_from(bytes).ok()?),
    };
    let address = match address {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
        address => Some(address).filter(IpAddr::is_loopback)?,
    };
    Some(((address, u16::from_str_radix(port, 16).ok()?).into(), inode.parse().ok()?))
}

#[cfg(all(test, target_endian = "little"))]
mod tests {
    #[test]
    fn only_listeners_that_loopback_reaches_count() {
        for (local, state, expected) in [
            ("0100007F:240D", "0A", Some("127.0.0.1:9229")),
            ("00000000:0050", "0A", Some("127.0.0.1:80")),
            ("00000000000000000000000001000000:240D", "0A", Some("[::1]:9229")),
            ("0100007F:240D", "01", None),
            ("010200C0:240D", "0A", None),
        ] {
            let line = format!("0: {local} 00000000:0000 {state} 0:0 00:0 0 1000 0 77 1");
            let found = super::parse(&line).map(|(address, inode)| (address.to_string(), inode));
            assert_eq!(found, expected.map(|address| (address.into(), 77)));
        }
    }
}
