//! The JavaScript of `run --types`.

macro_rules! scripts {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_bytes!(concat!("../../../js/", $name)))),*]
    };
}

pub const SCRIPTS: &[(&str, &[u8])] = scripts![
    "jitscope-types-engine.cjs",
    "jitscope-types-helpers.cjs",
    "jitscope-types-inspector.cjs",
    "jitscope-types-journal.cjs",
    "jitscope-types-loader-thread.cjs",
    "jitscope-types-loaders.cjs",
    "jitscope-types-probes.cjs",
    "jitscope-types-rewriter.cjs",
    "jitscope-types-scripts.cjs",
    "jitscope-types-text.cjs",
    "jitscope-types-values.cjs",
    "jitscope-types-vm.cjs",
    "jitscope-types.cjs",
];
