//! How one fuzz case stands for a file or a folder.

use std::fs;
use std::path::Path;

const SECTION: &[u8] = b"\n=== ";

/// Writes the case as `input`. If it starts with a line `=== NAME`, that is a folder, in which each
/// such line starts a file.
pub fn lay_out(case: &[u8], folder: &Path) {
    let input = folder.join("input");
    let _ = (fs::remove_file(&input), fs::remove_dir_all(&input));
    let Some(mut rest) = case.strip_prefix(&SECTION[1..]) else {
        return fs::write(input, case).unwrap();
    };
    fs::create_dir(&input).unwrap();
    while let Some(name_end) = rest.iter().position(|&byte| byte == b'\n') {
        let name = String::from_utf8_lossy(&rest[..name_end]).replace('/', "");
        let body = &rest[name_end + 1..];
        let end = body.windows(SECTION.len()).position(|it| it == SECTION).unwrap_or(body.len());
        // Not every text can be a name.
        let _ = fs::write(input.join(name), &body[..end]);
        rest = body.get(end + SECTION.len()..).unwrap_or_default();
    }
}
