//! The rows that events are drawn in. Each is described before its first use.

use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::quality::FixedState;

use super::proto::{Message, packet, process, thread, trace, track};
use crate::Thread;

/// Describing a track again is harmless, so the set of described ones can be emptied.
const MAX_REMEMBERED: usize = 1 << 16;

#[derive(Clone, Copy, Hash)]
pub(super) enum Track<'a> {
    Global,
    Process(u32),
    Thread(Thread),
    Async { pid: u32, category: &'a str, id: Option<u64> },
    Counter { pid: u32, name: &'a str, id: Option<u64>, series: &'a str },
}

#[derive(Default)]
pub(super) struct Tracks {
    described: HashSet<u64>,
}

impl Tracks {
    /// The track's uuid. If the track is new, it gets `name`.
    pub(super) fn uuid(&mut self, track: Track<'_>, name: Option<&str>, out: &mut Vec<u8>) -> u64 {
        let uuid = track.uuid();
        if !self.described.contains(&uuid) {
            self.describe(track, name, out);
        }
        uuid
    }

    pub(super) fn describe(&mut self, track: Track<'_>, name: Option<&str>, out: &mut Vec<u8>) {
        if self.described.len() >= MAX_REMEMBERED {
            self.described.clear();
        }
        self.described.insert(track.uuid());
        let parent = match track {
            Track::Global | Track::Process(_) => None,
            Track::Thread(Thread { pid, .. })
            | Track::Async { pid, .. }
            | Track::Counter { pid, .. } => Some(self.uuid(Track::Process(pid), None, out)),
        };
        Message(out).nested(trace::PACKET, |packet| {
            packet.nested(packet::TRACK_DESCRIPTOR, |descriptor| {
                descriptor.uint(track::UUID, track.uuid());
                if let Some(parent) = parent {
                    descriptor.uint(track::PARENT_UUID, parent);
                }
                track.put_details(name, descriptor);
            });
        });
    }
}

impl Track<'_> {
    fn uuid(self) -> u64 {
        FixedState::default().hash_one(self)
    }

    fn put_details(self, name: Option<&str>, descriptor: &mut Message<'_>) {
        let put_name = |message: &mut Message<'_>, field| {
            if let Some(name) = name {
                message.text(field, name);
            }
        };
        match self {
            Self::Global | Self::Async { .. } => put_name(descriptor, track::NAME),
            Self::Process(pid) => descriptor.nested(track::PROCESS, |message| {
                message.uint(process::PID, pid.into());
                put_name(message, process::NAME);
            }),
            Self::Thread(Thread { pid, tid }) => descriptor.nested(track::THREAD, |message| {
                message.uint(thread::PID, pid.into());
                message.uint(thread::TID, tid.into());
                put_name(message, thread::NAME);
            }),
            Self::Counter { name, id, series, .. } => {
                // Perfetto names the counters of a JSON trace in this way.
                let id = id.map(|id| format!(" id: {id:#x}")).unwrap_or_default();
                descriptor.text(track::NAME, &format!("{name}{id} {series}"));
                descriptor.nested(track::COUNTER, |_| {});
            }
        }
    }
}
