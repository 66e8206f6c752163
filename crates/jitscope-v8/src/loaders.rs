//! What the functions of Node's module loaders do. Their names are those of Node 18 to 26.

use jitscope_analysis::{LoadStep, Stage};

const LOADERS: &str = "node:internal/modules/";
pub(crate) const ES_LOADER: &str = "node:internal/modules/esm/";
pub(crate) const COMPILING_ES: [&str; 2] = ["compileSourceTextModule", "moduleStrategy"];

pub(crate) fn stage_of(script: &str, function: &str) -> Stage {
    let name = function.rsplit('.').next().unwrap_or(function);
    if let Some(file) = script.strip_prefix(ES_LOADER) {
        return in_es_loader(file, name);
    }
    match script.strip_prefix(LOADERS) {
        Some("cjs/loader") if function.contains("_extensions") => Stage::Starts(LoadStep::Compile),
        Some("cjs/loader") => match name {
            "_load" | "_resolveFilename" => Stage::Starts(LoadStep::Resolve),
            "load" | "wrapSafe" => Stage::Starts(LoadStep::Compile),
            "_compile" => Stage::Starts(LoadStep::Enter),
            _ => Stage::Serves(LoadStep::Resolve),
        },
        Some("typescript") => Stage::Starts(LoadStep::Compile),
        Some("run_main") => Stage::Other,
        Some(_) => Stage::Serves(LoadStep::Resolve),
        None if script == "node:fs" && name.starts_with("read") => Stage::Reads,
        None => Stage::Other,
    }
}

fn in_es_loader(file: &str, name: &str) -> Stage {
    Stage::Starts(match (file, name) {
        ("module_job", "run" | "runSync") | ("translators", "loadCJSModule") => LoadStep::Enter,
        ("get_format", "detectModuleFormat") => LoadStep::Scan,
        _ if COMPILING_ES.contains(&name) => LoadStep::Compile,
        (
            "translators",
            "createCJSModuleWrap" | "commonjsStrategy" | "cjsPreparseModuleExports",
        ) => LoadStep::Scan,
        ("load" | "get_source", _) => LoadStep::Fetch,
        ("resolve", _) => LoadStep::Link,
        ("module_job", _) => LoadStep::Bind,
        _ => return Stage::Serves(LoadStep::Bind),
    })
}
