//! Compiles `collatz.toy` and runs it. Try `JITSCOPE_LISTEN=jitdump` under perf, or `=gdb` in GDB.

use std::{error::Error, sync::Arc};

use cranelift_codegen::ir::{AbiParam, InstBuilder, SourceLoc, types::I64};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::JITBuilder;
use cranelift_module::{Module, default_libcall_names};
use jitscope::event::{Function, FunctionId};
use jitscope_cranelift::{Origin, ReportingModule};

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/collatz.toy");

pub(crate) fn main() -> Result<(), Box<dyn Error>> {
    let dispatcher = Arc::new(jitscope::Dispatcher::new());
    jitscope::listeners::add_from_env(&dispatcher).map_err(|error| error.to_string())?;
    let mut module = ReportingModule::new(JITBuilder::new(default_libcall_names())?, dispatcher);

    let (mut context, mut scratch) = (module.make_context(), FunctionBuilderContext::new());
    context.func.signature.params = vec![AbiParam::new(I64); 2];
    context.func.signature.returns = vec![AbiParam::new(I64)];
    let mut b = FunctionBuilder::new(&mut context.func, &mut scratch);
    let [entry, body, exit] = [(); 3].map(|()| b.create_block());
    let [first, rounds] = [(); 2].map(|()| b.append_block_param(entry, I64));
    let [n, left] = [(); 2].map(|()| b.append_block_param(body, I64));
    b.switch_to_block(entry);
    b.set_srcloc(SourceLoc::new(2)); // The line in the script.
    b.ins().jump(body, &[first.into(), rounds.into()]);
    b.switch_to_block(body);
    b.set_srcloc(SourceLoc::new(3));
    let (odd, half) = (b.ins().urem_imm_u(n, 2), b.ins().udiv_imm_u(n, 2));
    let triple = b.ins().imul_imm_u(n, 3);
    let grown = b.ins().iadd_imm_u(triple, 1);
    let n = b.ins().select(odd, grown, half);
    b.set_srcloc(SourceLoc::new(4));
    let left = b.ins().iadd_imm_s(left, -1);
    b.ins().brif(left, body, &[n.into(), left.into()], exit, &[]);
    b.switch_to_block(exit);
    b.set_srcloc(SourceLoc::new(5));
    b.ins().return_(&[n]);
    b.seal_all_blocks();
    b.finalize(module.target_config());

    let id = module.declare_anonymous_function(&context.func.signature)?;
    let function = Function::new(FunctionId(1), "collatz").script(SCRIPT).line(1);
    module.define(id, &mut context, Origin::function(function))?;
    module.finalize_definitions()?;

    let code = module.get_finalized_function(id);
    #[allow(unsafe_code)]
    // SAFETY: this is the signature that it was compiled with.
    let collatz = unsafe { std::mem::transmute::<*const u8, extern "C" fn(u64, u64) -> u64>(code) };
    println!("{}", collatz(27, 50_000_000));
    Ok(())
}
