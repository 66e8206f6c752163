//! Node runs TypeScript by turning its types into spaces. No position changes, so there is no map,
//! but the text that the engine logs has holes.

use std::sync::Arc;

use jitscope_analysis::SourceMap;

struct Unmoved([(String, Option<Arc<str>>); 1]);

pub(super) fn is_stripped(written: &str, ran: &str) -> bool {
    // A type may also leave a semicolon or a bracket in its place.
    let fits = |(written, ran): (u16, u16)| {
        written == ran || !char::from_u32(ran.into()).is_some_and(char::is_alphanumeric)
    };
    // A compiler's output is seldom as long as its input, even if it starts alike.
    ran.encode_utf16().count() >= written.trim_end().encode_utf16().count()
        && written.encode_utf16().zip(ran.trim_start_matches('\u{feff}').encode_utf16()).all(fits)
}

pub(super) fn map(script: &str, written: Arc<str>) -> Box<dyn SourceMap> {
    Box::new(Unmoved([(script.into(), Some(written))]))
}

impl SourceMap for Unmoved {
    fn files(&self) -> &[(String, Option<Arc<str>>)] {
        &self.0
    }

    fn original(&self, line: u32, column: u32) -> Option<(usize, u32, u32)> {
        Some((0, line, column))
    }

    fn original_function(
        &self,
        name: &str,
        line: u32,
        column: u32,
    ) -> Option<(usize, u32, u32, String)> {
        Some((0, line, column, name.into()))
    }
}
