use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use cranelift_codegen::Context;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::Signature;
use cranelift_codegen::isa::TargetIsa;
use cranelift_jit::{JITBuilder, JITMemoryProvider, JITModule, SystemMemoryProvider};
use cranelift_module::{
    DataDescription, DataId, FuncId, Linkage, Module, ModuleDeclarations, ModuleReloc, ModuleResult,
};
use jitscope::event::{Code, CodeAddr, CodeDelete, CodeTag, Description, OwnedCode};
use jitscope::{Dispatcher, listeners};

use crate::memory::PaddedMemory;
use crate::{CodeInfo, Origin};

/// Memory is taken before the unwind data is known. This covers a function that saves every
/// callee-saved register.
const PADDING: u32 = 192;

/// A [`JITModule`] that reports its functions when they are finalised and when they are freed.
///
/// Functions defined through the [`Module`] trait go by their declared names. Use
/// [`define`](Self::define) to give them a script and lines. While the dispatcher is not active,
/// nothing is recorded, so add listeners first or have it retain code.
pub struct ReportingModule {
    jit: JITModule,
    dispatcher: Arc<Dispatcher>,
    padding: Arc<AtomicU32>,
    unfinalized: Vec<(FuncId, OwnedCode)>,
    reported: Vec<CodeAddr>,
}

#[allow(clippy::result_large_err, reason = "it is Cranelift's error")]
impl ReportingModule {
    /// A module in Cranelift's default memory. It replaces a provider that `builder` was given.
    pub fn new(builder: JITBuilder, dispatcher: Arc<Dispatcher>) -> Self {
        Self::with_memory(builder, SystemMemoryProvider::new(), dispatcher)
    }

    /// A module in the memory of another provider.
    pub fn with_memory(
        mut builder: JITBuilder,
        memory: impl JITMemoryProvider + Send + 'static,
        dispatcher: Arc<Dispatcher>,
    ) -> Self {
        let padding = Arc::new(AtomicU32::new(0));
        builder.memory_provider(Box::new(PaddedMemory { inner: memory, padding: padding.clone() }));
        let jit = JITModule::new(builder);
        Self { jit, dispatcher, padding, unfinalized: Vec::new(), reported: Vec::new() }
    }

    /// Like [`Module::define_function`], and says where the function comes from.
    pub fn define(
        &mut self,
        id: FuncId,
        context: &mut Context,
        origin: Origin<'_>,
    ) -> ModuleResult<()> {
        self.compile(id, context, &mut ControlPlane::default(), origin)
    }

    /// Like [`JITModule::finalize_definitions`], and reports the functions, which can now run.
    pub fn finalize_definitions(&mut self) -> ModuleResult<()> {
        self.jit.finalize_definitions()?;
        let _batch = listeners::batch();
        for (id, code) in self.unfinalized.drain(..) {
            let start = self.jit.get_finalized_function(id);
            code.with_code_at(start.into(), |code| {
                #[allow(unsafe_code)]
                // SAFETY: the module copied this many bytes there, and has finished relocating them.
                let bytes = unsafe { std::slice::from_raw_parts(start, code.size as usize) };
                self.dispatcher.emit(|| code.bytes(bytes));
            });
            self.reported.push(start.into());
        }
        Ok(())
    }

    /// Reports that every function is deleted, and frees them.
    ///
    /// # Safety
    ///
    /// As for [`JITModule::free_memory`]: none of them may be running or be called again.
    #[allow(unsafe_code)]
    pub unsafe fn free_memory(self) {
        let batch = listeners::batch();
        for &addr in &self.reported {
            self.dispatcher.emit(|| CodeDelete::new(addr));
        }
        drop(batch);
        // SAFETY: the caller's promise.
        unsafe { self.jit.free_memory() }
    }

    fn compile(
        &mut self,
        id: FuncId,
        context: &mut Context,
        control: &mut ControlPlane,
        origin: Origin<'_>,
    ) -> ModuleResult<()> {
        let reporting = self.dispatcher.is_active();
        self.padding.store(if reporting { PADDING } else { 0 }, Ordering::Relaxed);
        self.jit.define_function_with_control_plane(id, context, control)?;
        if reporting && let Some(compiled) = context.compiled_code() {
            let info = CodeInfo::new(compiled, self.jit.isa(), origin.locate);
            let mut code = (origin.outline)
                .source(origin.outline.source.positions(info.positions()))
                .unwind(info.unwind().map(|unwind| unwind.padding(PADDING)));
            code.size = compiled.buffer.total_size();
            self.unfinalized.push((id, OwnedCode::from(&code)));
        }
        Ok(())
    }

    fn declared_name(&self, id: FuncId) -> String {
        self.declarations().get_function_decl(id).linkage_name(id).into_owned()
    }
}

/// This gives access to methods of `JITModule` such as `get_finalized_function`.
impl Deref for ReportingModule {
    type Target = JITModule;

    fn deref(&self) -> &JITModule {
        &self.jit
    }
}

impl Module for ReportingModule {
    fn define_function_with_control_plane(
        &mut self,
        id: FuncId,
        context: &mut Context,
        control: &mut ControlPlane,
    ) -> ModuleResult<()> {
        let name = self.declared_name(id);
        self.compile(id, context, control, Origin::new(CodeTag::Function, Description::Name(&name)))
    }

    fn define_function_bytes(
        &mut self,
        id: FuncId,
        alignment: u64,
        bytes: &[u8],
        relocations: &[ModuleReloc],
    ) -> ModuleResult<()> {
        self.padding.store(0, Ordering::Relaxed);
        self.jit.define_function_bytes(id, alignment, bytes, relocations)?;
        if self.dispatcher.is_active() {
            let (name, size) = (self.declared_name(id), bytes.len() as u32);
            let code = Code::new(CodeAddr(0), size, CodeTag::Function, Description::Name(&name));
            self.unfinalized.push((id, OwnedCode::from(&code)));
        }
        Ok(())
    }

    fn isa(&self) -> &dyn TargetIsa {
        self.jit.isa()
    }

    fn declarations(&self) -> &ModuleDeclarations {
        self.jit.declarations()
    }

    fn declare_function(
        &mut self,
        name: &str,
        linkage: Linkage,
        signature: &Signature,
    ) -> ModuleResult<FuncId> {
        self.jit.declare_function(name, linkage, signature)
    }

    fn declare_anonymous_function(&mut self, signature: &Signature) -> ModuleResult<FuncId> {
        self.jit.declare_anonymous_function(signature)
    }

    fn declare_data(
        &mut self,
        name: &str,
        linkage: Linkage,
        writable: bool,
        tls: bool,
    ) -> ModuleResult<DataId> {
        self.jit.declare_data(name, linkage, writable, tls)
    }

    fn declare_anonymous_data(&mut self, writable: bool, tls: bool) -> ModuleResult<DataId> {
        self.jit.declare_anonymous_data(writable, tls)
    }

    fn define_data(&mut self, id: DataId, data: &DataDescription) -> ModuleResult<()> {
        self.jit.define_data(id, data)
    }
}
