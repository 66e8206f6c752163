//! The records of what a VM says about itself, and of setbacks that V8 does not have.

use super::line::{Line, Records};
use crate::event::*;

impl Records {
    pub(super) fn add_kinds(&mut self, kinds: ReportedKinds) {
        let ReportedKinds { deopts, inline_caches, collections } = kinds;
        let mut line = self.start("jitscope-kinds");
        for (is_reported, word) in [(deopts, "deopts"), (inline_caches, "ics"), (collections, "gc")]
        {
            if is_reported {
                line.plain(word);
            }
        }
    }

    pub(super) fn add_author(&mut self, ScriptAuthor { prefix, author }: ScriptAuthor<'_>) {
        let (word, package) = match author {
            Author::User => ("user", ""),
            Author::Package(name) => ("package", name),
            Author::Runtime => ("runtime", ""),
        };
        self.start("jitscope-author").text(prefix).plain(word).text(package);
    }

    pub(super) fn add_cause(&mut self, KnownCause { sign, name, title, why, fix }: KnownCause<'_>) {
        let (word, prefix) = match sign {
            CauseSign::Code(prefix) => ("code", prefix),
            CauseSign::Reason(prefix) => ("reason", prefix),
            CauseSign::Collection => ("gc", ""),
        };
        self.start("jitscope-cause")
            .plain(word)
            .text(prefix)
            .text(name)
            .text(title)
            .text(why)
            .text(fix);
    }

    pub(super) fn add_abort(&mut self, abort: CompileAbort<'_>) {
        let CompileAbort { place, reason, first_line, last_line, root, time } = abort;
        let mut line = self.start("jitscope-abort");
        line.time(time).text(reason).frame(place).plain(first_line).plain(last_line);
        root.inspect(|&root| _ = line.function(root));
    }

    pub(super) fn add_exits(&mut self, SideExits { place, count, reason, time }: SideExits<'_>) {
        self.start("jitscope-exits").time(time).text(reason).frame(place).plain(count);
    }
}

impl Line<'_> {
    fn frame(
        &mut self,
        SourceFrame { function, line, column, tier }: SourceFrame<'_>,
    ) -> &mut Self {
        self.function(function).plain(line).plain(column).plain(tier.as_str())
    }
}
