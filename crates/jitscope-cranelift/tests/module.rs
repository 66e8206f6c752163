//! What a `ReportingModule` reports, and when.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]
#![allow(unsafe_code)]

#[allow(dead_code)]
#[path = "../../jitscope/examples/countdown.rs"]
mod countdown;

use std::sync::Arc;

use cranelift_codegen::Context;
use cranelift_codegen::ir::{AbiParam, InstBuilder, SourceLoc, types::I64};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::JITBuilder;
use cranelift_module::{FuncId, Linkage, Module, default_libcall_names};
use jitscope::Dispatcher;
use jitscope::event::*;
use jitscope_cranelift::{Origin, ReportingModule};
use test_support::perf::Profile;
use test_support::process::guest;

type Relay = extern "C" fn(*const u8, u64) -> u64;

fn module(dispatcher: &Arc<Dispatcher>) -> ReportingModule {
    ReportingModule::new(JITBuilder::new(default_libcall_names()).unwrap(), dispatcher.clone())
}

/// A function that calls its first argument with its second, at location 7. Values that live
/// across the call make it save every register.
fn relay(module: &mut ReportingModule, name: &str) -> (FuncId, Context) {
    let (mut context, mut callee) = (module.make_context(), module.make_signature());
    callee.params = vec![AbiParam::new(I64)];
    context.func.signature.params = vec![AbiParam::new(I64); 2];
    context.func.signature.returns = vec![AbiParam::new(I64)];
    let mut scratch = FunctionBuilderContext::new();
    let mut builder = FunctionBuilder::new(&mut context.func, &mut scratch);
    let block = builder.create_block();
    let [target, argument] = [(); 2].map(|()| builder.append_block_param(block, I64));
    builder.switch_to_block(block);
    builder.set_srcloc(SourceLoc::new(7));
    let kept: Vec<_> = (3..15).map(|factor| builder.ins().imul_imm_u(argument, factor)).collect();
    let callee = builder.import_signature(callee);
    builder.ins().call_indirect(callee, target, &[argument]);
    let sum = kept.into_iter().fold(argument, |sum, value| builder.ins().iadd(sum, value));
    builder.ins().return_(&[sum]);
    builder.seal_all_blocks();
    builder.finalize(module.target_config());
    (module.declare_function(name, Linkage::Local, &context.func.signature).unwrap(), context)
}

fn live_code<T>(dispatcher: &Dispatcher, mut view: impl FnMut(&Code<'_>) -> T) -> Vec<T> {
    let mut views = Vec::new();
    dispatcher.replay(|event| {
        if let Event::CodeCreated(code) = event {
            views.push(view(code));
        }
    });
    views
}

#[test]
fn functions_are_live_from_finalising_until_freeing() {
    let dispatcher = Arc::new(Dispatcher::with_retained_code());
    let mut module = module(&dispatcher);
    let (plain, mut context) = relay(&mut module, "plain");
    module.define_function(plain, &mut context).unwrap();
    let (placed, mut context) = relay(&mut module, "unused");
    let locate = |location: SourceLoc| SourcePoint::at_offset(location.bits() * 100);
    let origin = Origin::function(Function::new(FunctionId(1), "placed")).tier(Tier::Optimized);
    module.define(placed, &mut context, origin.locate(&locate)).unwrap();
    let (raw, _) = relay(&mut module, "raw");
    module.define_function_bytes(raw, 16, &[0xc3], &[]).unwrap();
    assert!(live_code(&dispatcher, |_| ()).is_empty());

    module.finalize_definitions().unwrap();
    let summary = live_code(&dispatcher, |code| {
        let offset = code.source.positions.first().and_then(|position| position.source.offset);
        (code.description.to_string(), code.addr, code.tier, offset)
    });
    let start = |id| CodeAddr::from(module.get_finalized_function(id));
    assert_eq!(
        summary,
        [
            ("plain".into(), start(plain), Tier::Unknown, None),
            ("placed".into(), start(placed), Tier::Optimized, Some(700)),
            ("raw".into(), start(raw), Tier::Unknown, None),
        ]
    );
    let claimed = live_code(&dispatcher, |code| {
        let needed = code.unwind.map_or(0, |unwind| unwind.padding_needed());
        assert!(needed <= code.unwind.map_or(0, |unwind| unwind.padding));
        (code.addr.0 + u64::from(code.size + needed), code.bytes.unwrap().to_vec())
    });
    assert!(claimed[0].0 <= start(placed).0 && claimed[1].0 <= start(raw).0);
    assert_eq!(claimed[1].1, context.compiled_code().unwrap().code_buffer());

    // SAFETY: nothing was called.
    unsafe { module.free_memory() };
    assert!(live_code(&dispatcher, |_| ()).is_empty());
}

#[test]
fn nothing_is_padded_while_nobody_listens() {
    let mut module = module(&Arc::new(Dispatcher::new()));
    let [(first, size), (second, _)] = ["first", "second"].map(|name| {
        let (id, mut context) = relay(&mut module, name);
        module.define_function(id, &mut context).unwrap();
        (id, context.compiled_code().unwrap().code_buffer().len())
    });
    module.finalize_definitions().unwrap();
    let [first, second] = [first, second].map(|id| module.get_finalized_function(id).addr());
    assert!(second - first < size + 32);
}

#[inline(never)]
fn call_relay(relay: *const u8, target: *const u8) {
    // SAFETY: the test passes a compiled `relay`, and a target that takes one integer.
    let relay = unsafe { std::mem::transmute::<*const u8, Relay>(relay) };
    std::hint::black_box(relay(target, 300_000_000));
}

#[test]
fn perf_unwinds_through_neighbours_and_after_a_move() {
    let program = guest(|| {
        let dispatcher = Arc::new(Dispatcher::with_retained_code());
        jitscope::listeners::add_from_list(&dispatcher, "jitdump").unwrap();
        let mut module = module(&dispatcher);
        let ids = ["relay_stays", "relay_moves"].map(|name| {
            let (id, mut context) = relay(&mut module, name);
            module.define_function(id, &mut context).unwrap();
            id
        });
        module.finalize_definitions().unwrap();
        let [stays, moves] = ids.map(|id| module.get_finalized_function(id));
        let moved =
            countdown::install(&live_code(&dispatcher, |code| code.bytes.unwrap().to_vec())[1]);
        dispatcher.emit(|| CodeMove::new(moves.into(), moved.into()));
        for (relay, name) in [(stays, "under_unmoved"), (moved, "under_moved")] {
            let target = countdown::install(countdown::INSTRUCTIONS);
            countdown::report(&dispatcher, name, target);
            call_relay(relay, target);
        }
    });
    let folder = tempfile::tempdir().unwrap();
    let profile =
        Profile::record(folder.path(), &["--call-graph", "dwarf,2048"], &program).inject();
    for (leaf, relay) in [("under_unmoved", "relay_stays"), ("under_moved", "relay_moves")] {
        profile.assert_called_by(leaf, relay);
        profile.assert_called_by(leaf, "call_relay");
    }
}
