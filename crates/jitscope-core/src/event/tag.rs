use super::macros::spelled;

spelled! {
    /// What a piece of code is for.
    ///
    /// The `Native` tags mark the VM's own library code. They share their spelling with the plain
    /// tag, as in V8.
    pub enum CodeTag {
        Function = "Function",
        LazyCompile = "LazyCompile",
        Script = "Script",
        NativeFunction = "Function",
        NativeLazyCompile = "LazyCompile",
        NativeScript = "Script",
        /// A function in V8 11 and later.
        Js = "JS",
        Eval = "Eval",
        RegExp = "RegExp",

        Builtin = "Builtin",
        Stub = "Stub",
        Handler = "Handler",
        BytecodeHandler = "BytecodeHandler",
        Callback = "Callback",

        CallIc = "CallIC",
        CallDebugBreak = "CallDebugBreak",
        CallDebugPrepareStepIn = "CallDebugPrepareStepIn",
        CallInitialize = "CallInitialize",
        CallMegamorphic = "CallMegamorphic",
        CallMiss = "CallMiss",
        CallNormal = "CallNormal",
        KeyedCallDebugBreak = "KeyedCallDebugBreak",
        KeyedCallDebugPrepareStepIn = "KeyedCallDebugPrepareStepIn",
        KeyedCallInitialize = "KeyedCallInitialize",
        KeyedCallMegamorphic = "KeyedCallMegamorphic",
        KeyedCallMiss = "KeyedCallMiss",
        KeyedCallNormal = "KeyedCallNormal",

        LoadIc = "LoadIC",
        LoadGlobalIc = "LoadGlobalIC",
        LoadPolymorphicIc = "LoadPolymorphicIC",
        LoadInitialize = "LoadInitialize",
        LoadMegamorphic = "LoadMegamorphic",
        KeyedLoadIc = "KeyedLoadIC",
        KeyedLoadPolymorphicIc = "KeyedLoadPolymorphicIC",
        KeyedExternalArrayLoadIc = "KeyedExternalArrayLoadIC",

        StoreIc = "StoreIC",
        StorePolymorphicIc = "StorePolymorphicIC",
        StoreInitialize = "StoreInitialize",
        StoreGeneric = "StoreGeneric",
        StoreMegamorphic = "StoreMegamorphic",
        KeyedStoreIc = "KeyedStoreIC",
        KeyedStorePolymorphicIc = "KeyedStorePolymorphicIC",
        KeyedExternalArrayStoreIc = "KeyedExternalArrayStoreIC",
    }
}
