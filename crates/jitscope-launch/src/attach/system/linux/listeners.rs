//! The TCP ports that are being listened on, from the kernel's tables.

use std::collections::HashSet;
use std::fs;
use std::net::{IpAddr, SocketAddr};
use std::path::{Path, PathBuf};

use crate::attach::system::Listener;

const LISTENING: &str = "0A";

/// All those in the network of the process with this folder in `/proc`, whose descriptors lead to `own`.
pub(super) fn around(process: &Path, own: &HashSet<PathBuf>) -> Vec<Listener> {
    let tables =
        ["net/tcp", "net/tcp6"].map(|it| fs::read_to_string(process.join(it)).unwrap_or_default());
    let listener = |(address, inode)| {
        Listener::new(address, own.contains(&PathBuf::from(format!("socket:[{inode}]"))), inode)
    };
    tables.iter().flat_map(|table| table.lines()).filter_map(parse).filter_map(listener).collect()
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
            let found = super::parse(&line).and_then(|it| super::Listener::new(it.0, true, it.1));
            let found = found.map(|it| (it.address.to_string(), it.identity));
            assert_eq!(found, expected.map(|address| (address.into(), 77)));
        }
    }
}
