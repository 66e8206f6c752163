//! What a VM's own recording holds, and which folders it refuses.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use std::fs;
use std::sync::Arc;
use std::time::Duration;

use jitscope::Dispatcher;
use jitscope::event::*;
use jitscope::recording::{Options, Recording};
use jitscope::sampler::{self, Sampler};
use jitscope::type_profile::TypeCollector;
use serde_json::Value;
use test_support::process::in_fork;

fn spin_until_a_tick_is_in(folder: &std::path::Path) -> String {
    loop {
        let log = fs::read_to_string(folder.join("v8.log")).unwrap();
        if log.matches("\ntick,").count() >= 20 {
            return log;
        }
    }
}

#[test]
fn a_vm_with_no_sampler_is_sampled_anyway() {
    let (folder, dispatcher) = (tempfile::tempdir().unwrap(), Arc::new(Dispatcher::new()));
    let recording = Recording::start(&dispatcher, &folder, Options::new()).unwrap();
    dispatcher.emit(|| Code::new(CodeAddr(0x1000), 8, CodeTag::Stub, Description::Name("add")));
    assert!(spin_until_a_tick_is_in(folder.path()).contains(",0x1000,8,add"));
    recording.finish().unwrap();

    assert!(!dispatcher.is_active());
    let manifest = fs::read_to_string(folder.path().join("jitscope.json")).unwrap();
    assert_eq!(manifest.parse::<Value>().unwrap()["pid"], std::process::id());
    let symbols = fs::read_to_string(folder.path().join("symbols.json")).unwrap();
    assert!(symbols.contains(r#""symbols":[{"start":"#), "{symbols}");
}

#[test]
fn an_idle_sampler_runs_for_the_recording_at_its_rate() {
    let (folder, dispatcher) = (tempfile::tempdir().unwrap(), Arc::new(Dispatcher::new()));
    let sampler =
        Sampler::start(dispatcher.clone(), sampler::Options::new().on_demand(true)).unwrap();
    let _thread = sampler.sample_this_thread().unwrap();
    let types = Arc::new(TypeCollector::new());
    let options = Options::new().interval(Duration::from_micros(700)).types(types.clone());
    let recording = Recording::start(&dispatcher, &folder, options).unwrap();
    assert!(types.is_started());
    assert_eq!(spin_until_a_tick_is_in(folder.path()).matches("profiler,begin,700\n").count(), 1);
    drop(recording);
    assert!(!types.is_started() && folder.path().join("types.json").exists());
}

#[test]
fn only_a_finished_recording_is_replaced() {
    let (folder, dispatcher) = (tempfile::tempdir().unwrap(), Arc::new(Dispatcher::new()));
    let start = || Recording::start(&dispatcher, &folder, Options::new());
    let first = start().unwrap();
    dispatcher.emit(|| Engine::new("first", "1"));
    assert!(start().is_err());
    first.finish().unwrap();

    start().unwrap().finish().unwrap();
    assert!(!fs::read_to_string(folder.path().join("v8.log")).unwrap().contains("first"));

    fs::write(folder.path().join("thesis.tex"), "").unwrap();
    assert!(start().unwrap_err().to_string().contains(folder.path().to_str().unwrap()));
    assert!(folder.path().join("thesis.tex").exists() && folder.path().join("v8.log").exists());
}

#[test]
fn a_forked_child_does_not_end_its_parents_recording() {
    let mut guest = test_support::process::guest(|| {
        let folder = tempfile::tempdir().unwrap();
        let mut recording = Recording::start(&Arc::default(), &folder, Options::new()).ok();
        let manifest = || fs::read_to_string(folder.path().join("jitscope.json")).unwrap();
        let before = manifest();
        in_fork(|| recording.take().unwrap().finish().unwrap());
        assert_eq!(manifest(), before);
        drop(recording);
        assert_ne!(manifest(), before);
    });
    test_support::process::run(&mut guest);
}
