//! `/tmp/perf-PID.map`: a line `START SIZE NAME` for each piece of code, in hexadecimal.

use std::io::{BufRead, Read};

use crate::generated::{Change, Generated, Load};

const MAX_LINE_BYTES: u64 = 1 << 20;

pub(crate) fn read(mut file: impl BufRead) -> Generated {
    let (mut map, mut line) = (Generated::default(), Vec::new());
    while file
        .by_ref()
        .take(MAX_LINE_BYTES)
        .read_until(b'\n', &mut line)
        .is_ok_and(|count| count > 0)
    {
        match String::from_utf8_lossy(&line).trim_start_matches('\u{feff}').trim() {
            "" => {}
            text if let Some(load) = parse(text) => map.changes.push((0, Change::Load(load))),
            _ => map.broken += 1,
        }
        line.clear();
    }
    map
}

fn parse(line: &str) -> Option<Load> {
    let number = |text: &str| u64::from_str_radix(text.trim_start_matches("0x"), 16).ok();
    let (start, rest) = line.split_once(' ')?;
    let (size, name) = rest.trim_start().split_once(' ')?;
    let (start, size) = (number(start)?, number(size)?.try_into().ok()?);
    Some(Load { start, size, name: name.trim_start().into(), lines: Vec::new() })
}
