//! Connects the outside tools that the user has asked for. The VM does not know which are there.

use std::error::Error;
use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;

use jitscope::devtools::{self, Server, ServerOptions, Target};
use jitscope::ic_stats::IcStatsListener;
use jitscope::recording::{self, Recording};
use jitscope::sampler::Demand;
use jitscope::trace::{
    self, JsonWriter, PerfettoWriter, Recorder, Thread, Timeline, TimelineListener,
};
use jitscope::{Dispatcher, listeners};

use crate::instruments::{COMPILED_IN, Instruments};

#[derive(clap::Args)]
pub struct Choices {
    /// Write a recording for `jitscope report`
    #[arg(long, value_name = "DIR")]
    record: Option<PathBuf>,
    /// Leave the type profile out of the recording, since it slows each call
    #[arg(long, requires = "record")]
    no_types: bool,
    /// Write a timeline for Perfetto, or for DevTools too if FILE ends in .json
    #[arg(long, value_name = "FILE", conflicts_with = "record")]
    trace: Option<PathBuf>,
    /// Serve the DevTools protocol, and wait for a client before running
    #[arg(long, value_name = "PORT", num_args = 0..=1, require_equals = true, default_missing_value = "9229")]
    inspect: Option<u16>,
}

pub struct Tools {
    dispatcher: Arc<Dispatcher>,
    recording: Option<Recording>,
    trace: Option<(Arc<Recorder>, Demand)>,
    devtools: Option<(Arc<Target>, Server)>,
}

impl Tools {
    pub fn start(args: &Choices, instruments: &Instruments) -> Result<Self, Box<dyn Error>> {
        let Instruments { dispatcher, types, script, .. } = instruments;
        let wants_timeline = args.trace.is_some() || args.inspect.is_some();
        if !COMPILED_IN && (wants_timeline || args.record.is_some()) {
            return Err("this build lacks the feature `instruments`".into());
        }
        let mut tools =
            Self { dispatcher: dispatcher.clone(), recording: None, trace: None, devtools: None };

        // perf, GDB and VTune.
        listeners::add_from_env(dispatcher)?;

        if let Some(folder) = &args.record {
            let types = (!args.no_types).then(|| types.clone());
            let options = recording::Options::new().types(types).trace("vm.*");
            tools.recording = Some(Recording::start(dispatcher, folder, options)?);
        }

        if wants_timeline {
            dispatcher.add(TimelineListener::new(Timeline::new(Thread::current())));
            dispatcher.add(IcStatsListener::new());
        }
        if let Some(path) = &args.trace {
            let file =
                File::create(path).map_err(|error| format!("{}: {error}", path.display()))?;
            let recorder = match path.extension().is_some_and(|it| it == "json") {
                true => Recorder::stream(JsonWriter::new(file)).build()?,
                false => Recorder::stream(PerfettoWriter::new(file)).build()?,
            };
            trace::start(recorder.clone(), "*,disabled-by-default-v8.ic_stats");
            tools.trace = Some((recorder, instruments.sampler.demand(None)?));
        }

        if let Some(port) = args.inspect {
            let options = devtools::Options::new().title(script).types(types.clone());
            let target = Target::attach(dispatcher, options);
            let server = Server::start(target.clone(), ServerOptions::new().port(port))?;
            eprintln!("Waiting for a client on {}", server.url());
            target.wait_for_client();
            tools.devtools = Some((target, server));
        }
        Ok(tools)
    }

    pub fn finish(self) -> Result<(), Box<dyn Error>> {
        if let Some((target, _server)) = self.devtools {
            eprintln!("Waiting for the client to disconnect");
            target.wait_for_disconnect();
        }
        self.recording.map(Recording::finish).transpose()?;
        if let Some((recorder, ticks)) = self.trace {
            drop(ticks);
            trace::stop();
            recorder.finish()?;
        }
        self.dispatcher.take_failures().into_iter().next().map_or(Ok(()), |it| Err(it.into()))
    }
}
