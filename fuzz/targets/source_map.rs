//! A source map on the first line, and then its script. Each position of that is looked up.
#![no_main]

mod extremes;
mod mutator;

use jitscope_analysis::SourceMaps;
use jitscope_recording::SourceMapFiles;

libfuzzer_sys::fuzz_target!(|case: &str| {
    let Some((json, code)) = case.split_once('\n') else { return };
    let url = json.replace('%', "%25").replace('#', "%23").replace('"', "%22").replace('\'', "%27");
    let script =
        format!("{code}\n//# sourceMappingURL=data:application/json,{}", url.replace(' ', "%20"));
    let Ok(Some(map)) = SourceMapFiles::default().find("https://invalid/out.js", Some(&script))
    else {
        return;
    };
    for (line, text) in (1..).zip(code.lines()) {
        for column in (0..text.len() as u32 + 2).step_by(3) {
            let files = [
                map.original(line, column).map(|it| it.0),
                map.original_function(["", "a", "a.b"][column as usize % 4 % 3], line, column)
                    .map(|it| it.0),
            ];
            assert!(files.into_iter().flatten().all(|file| file < map.files().len()));
        }
    }
});

libfuzzer_sys::fuzz_mutator!(|bytes: &mut [u8], size: usize, max: usize, seed: u32| {
    mutator::mutate(bytes, size, max, seed, &[extremes::mutate])
});
