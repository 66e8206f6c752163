//! The formats are mostly numbers, and changing bytes at random seldom makes an extreme one.

const EXTREMES: &[&str] = &[
    "0",
    "1",
    "-1",
    "-2",
    "255",
    "65536",
    "2147483647",
    "-2147483648",
    "4294967295",
    "9223372036854775807",
    "-9223372036854775808",
    "18446744073709551615",
    "18446744073709551",
    "1e308",
    "0x0",
    "0xffffffffffffffff",
    "0x7fffffffffffffff",
    "",
];

/// Replaces a few numbers, each by an extreme or by another number of the case.
pub fn mutate(case: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    let mut case = case.to_vec();
    for _ in 0..random.usize(1..12) {
        let Some(number) = some_number(&case, random) else { break };
        let other = match some_number(&case, random).filter(|_| random.u8(..4) == 0) {
            Some(other) => case[other].to_vec(),
            None => EXTREMES[random.usize(..EXTREMES.len())].into(),
        };
        case.splice(number, other);
    }
    case
}

fn some_number(case: &[u8], random: &mut fastrand::Rng) -> Option<std::ops::Range<usize>> {
    let from = random.usize(..=case.len());
    let opens =
        |pair: &[u8]| !pair[0].is_ascii_hexdigit() && pair[0] != b'x' && pair[1].is_ascii_digit();
    let start = from + 1 + case[from..].windows(2).position(opens)?;
    let digits = case[start..].iter().take_while(|it| b"0123456789abcdefx.".contains(it));
    Some(start..start + digits.count())
}
