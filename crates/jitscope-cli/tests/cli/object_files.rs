//! Names for ticks in the libraries of Windows and macOS.
//!
//! The libraries are real ones, made by the assembler and the linker that come with Rust. The logs
//! are made up, in the form that V8 gives them on those systems.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use object::{Object, ObjectSection};
use serde_json::Value;
use test_support::process::run;

use crate::support::Project;

const FUNCTION_BYTES: u64 = 64;
const LOAD_ADDRESS: u64 = 0x1_0298_4000;

fn llvm_tool(name: &str) -> Command {
    let libraries = run(Command::new("rustc").arg("--print=target-libdir"));
    Command::new(Path::new(libraries.trim()).with_file_name("bin").join(name))
}

/// Assembles and links a library without a standard library, so that no target need be installed.
fn build(project: &Project, target: &str, assembly: &str, link: &[&str]) -> PathBuf {
    let source = format!(
        "#![feature(no_core, rustc_attrs)] #![no_core]
         #[rustc_builtin_macro] macro_rules! global_asm {{ () => {{}} }}
         global_asm!({assembly:?});"
    );
    project.write("library.rs", source);
    let mut rustc = Command::new("rustc");
    rustc.current_dir(project.path(".")).env("RUSTC_BOOTSTRAP", "1");
    run(rustc.args(["--crate-type=lib", "--emit=obj=library.o", "--target", target, "library.rs"]));
    run(llvm_tool("rust-lld").current_dir(project.path(".")).args(link).arg("library.o"));
    project.path("library")
}

/// What a report calls each of three functions in a row, of which the first is at `first`.
fn names(project: &Project, library: &Path, size: u64, first: u64) -> Vec<String> {
    let (path, end) = (library.display(), LOAD_ADDRESS + size);
    let mut log = format!("shared-library,{path},{LOAD_ADDRESS:#x},{end:#x},0\nprofiler,begin,1\n");
    // Earlier functions get more ticks, so the report lists them in order.
    for (time, index) in [0, 0, 0, 1, 1, 2].into_iter().enumerate() {
        let pc = LOAD_ADDRESS + first + index * FUNCTION_BYTES + 8;
        log += &format!("tick,{pc:#x},{time},0,0x0,0\n");
    }
    project.write("v8.log", log);
    let report: Value = project.show(&["report", "--json", "v8.log"]).parse().unwrap();
    let functions = report["functions"].as_array().unwrap().iter();
    let functions = functions.filter(|function| function["selfTicks"] != 0);
    functions.map(|function| function["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_windows_library_names_what_it_exports_and_no_more() {
    let function = |name: &str| {
        format!(
            ".globl \"{name}\"\n.seh_proc \"{name}\"\n\"{name}\": push rbp\n.seh_pushreg rbp\n\
             .seh_endprologue\n.fill {FUNCTION_BYTES} - 1, 1, 0x90\n.seh_endproc\n"
        )
    };
    let collect = "?Collect@Heap@v8@@QEAAXH@Z";
    let project = Project::any();
    let export = format!("/export:{collect}");
    let library = build(
        &project,
        "x86_64-pc-windows-msvc",
        &[collect, "hidden", "uv_run"].map(function).concat(),
        &["-flavor", "link", "/dll", "/noentry", "/out:library", &export, "/export:uv_run"],
    );
    let bytes = fs::read(&library).unwrap();
    let file = object::read::pe::PeFile64::parse(&*bytes).unwrap();
    let size = file.nt_headers().optional_header.size_of_image.get(object::LittleEndian).into();
    let text = file.section_by_name(".text").unwrap().address() - file.relative_address_base();

    assert_eq!(names(&project, &library, size, text), ["v8::Heap::Collect", "library", "uv_run"]);
    assert_eq!(names(&project, &library, size + 4096, text), ["library"], "another build");
}

#[test]
fn a_macos_library_is_read_whole_stripped_or_universal() {
    let function = |name: &str| format!("{name}: .fill {FUNCTION_BYTES}, 1, 0\n");
    let assembly = ".globl __ZN2v84Heap7CollectEi\n.globl _uv_run\n".to_owned()
        + &["__ZN2v84Heap7CollectEi", "_hidden", "_uv_run"].map(function).concat();
    let project = Project::any();
    let link = "-flavor darwin -dylib -arch arm64 -platform_version macos 13 13 -o library";
    let link: Vec<_> = link.split(' ').collect();
    let library = build(&project, "aarch64-apple-darwin", &assembly, &link);
    let size = 3 * FUNCTION_BYTES;
    let all = ["v8::Heap::Collect", "hidden", "uv_run"];
    assert_eq!(names(&project, &library, size, 0), all);
    assert_eq!(names(&project, &library, size + 4, 0), ["library"], "another build");

    // The header gives the count of slices, then the CPU, its subtype, offset, size and alignment.
    let slice = fs::read(&library).unwrap();
    let header = [0xcafe_babe, 1, 0x0100_000c, 0, 1 << 14, slice.len() as u32, 14];
    let mut universal = header.map(u32::to_be_bytes).concat();
    universal.resize(1 << 14, 0);
    fs::write(&library, [universal, slice].concat()).unwrap();
    assert_eq!(names(&project, &library, size, 0), all);

    let stripped = build(&project, "aarch64-apple-darwin", &assembly, &link);
    run(llvm_tool("rust-objcopy").arg("--discard-all").arg(&stripped));
    assert_eq!(names(&project, &stripped, size, 0), ["v8::Heap::Collect", "library", "uv_run"]);
}
