"""Fails if the published crates lack part of the Rust API that a release had.

Usage: public_api.py SNAPSHOT    compares today's API with the snapshot
       public_api.py             prints today's API, as the snapshot for a new release

Standard input is what `cargo test --workspace --all-features --no-run --message-format=json`
prints. The API is read from the libraries of that build, so nothing is compiled for this check.

cargo-semver-checks cannot follow a re-export into another crate, and most of `jitscope` is such
re-exports. Rustdoc's pages do follow them, so the API is read from the pages.
"""

import html
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

PUBLISHED = ["jitscope", "jitscope_cranelift", "jitscope_v8log"]
UNSTABLE_TRAITS = {"Freeze", "StructuralPartialEq", "UnsafeUnpin"}
MEMBER = re.compile(
    r'<section id="(?!impl-)[^>]*class="(?![^"]*trait-impl)[^"]*">(?:(?!</section>).)*?'
    r'<h[34] class="code-header">(.*?)</h[34]>|<span id="structfield\.[^>]*>.*?<code>(.*?)</code>',
    re.DOTALL,
)
IMPL = re.compile(r'<h3 class="code-header">(impl.*?)</h3>', re.DOTALL)


def output_of(command: str) -> str:
    return subprocess.run(command.split(), check=True, stdout=subprocess.PIPE, text=True).stdout


def document(folder: Path) -> Path:
    """Documents a crate that re-exports the published ones, so that all items are shown alike."""
    built = {
        message["target"]["name"]: Path(message["filenames"][0])
        for message in map(json.loads, sys.stdin)
        if message["reason"] == "compiler-artifact"
        and "lib" in message["target"]["kind"]
        and not message["profile"]["test"]
    }
    source = folder / "api.rs"
    source.write_text("".join(f"#[doc(inline)] pub extern crate {it};" for it in PUBLISHED))
    externs = [f"--extern={name}={built[name]}" for name in PUBLISHED]
    search = ["-L", str(built["jitscope"].parent)]
    subprocess.run(["rustdoc", source, "-o", folder, *search, *externs], check=True)
    return folder / "api"


def text_of(markup: str) -> str:
    """The code on one line, without what a caller cannot depend on."""
    markup = re.sub(r"<summary.*?</summary>|<a href=\"#\" class=\"tooltip\".*?</a>", "", markup)
    code = " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup.replace("<div", " <div"))).split())
    code = re.sub(r",? ?\)", ")", code.replace("( ", "("))
    # Parameters may be renamed.
    code = re.sub(r"(?<=[( ])[a-z_]\w*: ", "", code) if "fn " in code else code
    code = code.replace("pub ", "")
    # A constant keeps its type, but its value may be spelled in another way.
    return code.split(" = ")[0] if re.match(r"const \w+:", code) else code


def facts_of(page: str) -> Iterator[str]:
    """What must stay true of one item. More facts may join them in a later release."""
    page = re.split(r'<h2 id="(?:blanket-implementations|implementors)"', page)[0]
    page = re.sub(r'<h2 id="deref-methods.*?(?=<h2 id="trait-impl)', "", page, flags=re.DOTALL)
    declared = re.search(r'<pre class="rust item-decl">(.*?)</pre>', page, re.DOTALL)
    declaration = text_of(declared[1]) if declared else ""
    if declaration.startswith("macro_rules!"):
        yield "macro"
    elif "#[non_exhaustive]" in declaration or "private fields" in declaration:
        yield re.split(r" \{|\(/\*", declaration.replace("#[non_exhaustive]", ""))[0]
    else:
        # A new field, variant or required method would break a caller, so they are one fact.
        yield re.sub(r" // Provided method.*", " }", declaration)
    yield from (text_of(member or field) for member, field in MEMBER.findall(page))
    for implementation in map(text_of, IMPL.findall(page)):
        found = re.fullmatch(r"impl(?:<.*?>)? (.+?) for (.+?)( where .*)?", implementation)
        if found and not found[1].startswith("!") and found[1] not in UNSTABLE_TRAITS:
            is_plain = found[1].isidentifier() and not found[3]
            yield f"impl {found[1]}" if is_plain else implementation


def current_api() -> dict[str, set[str]]:
    api: dict[str, set[str]] = {}
    with tempfile.TemporaryDirectory() as folder:
        root = document(Path(folder))
        for file in root.glob("*/**/*.*.html"):
            page = file.read_text(encoding="utf-8")
            if 'http-equiv="refresh"' not in page:
                name = file.name.split(".")[1]
                api["::".join([*file.parent.relative_to(root).parts, name])] = set(facts_of(page))
    for package in json.loads(output_of("cargo metadata --no-deps --format-version=1"))["packages"]:
        if package["name"].replace("-", "_") in PUBLISHED:
            for feature, implied in package["features"].items():
                own = {f"enables {other}" for other in implied if other in package["features"]}
                api[f"{package['name']}/{feature}"] = {"feature", *own}
    return api


def print_snapshot() -> None:
    for path, facts in sorted(current_api().items()):
        traits = sorted(fact[5:] for fact in facts if re.fullmatch(r"impl \w+", fact))
        others = sorted(facts - {f"impl {name}" for name in traits})
        print("\n  ".join([path, *others, *(["impls " + " ".join(traits)] if traits else [])]))


def losses(snapshot: str) -> Iterator[str]:
    api = current_api()
    for path, *lines in (entry.split("\n  ") for entry in re.split(r"\n(?! )", snapshot.strip())):
        if path not in api:
            yield f"{path} is gone"
            continue
        for line in lines:
            is_list = line.startswith("impls ")
            facts = [f"impl {name}" for name in line.split()[1:]] if is_list else [line]
            yield from (f"{path} no longer has `{it}`" for it in facts if it not in api[path])


if __name__ == "__main__":
    if len(sys.argv) == 1:
        print_snapshot()
    else:
        lost = list(losses(Path(sys.argv[1]).read_text(encoding="utf-8")))
        sys.exit("\n".join(f"error: {loss}" for loss in lost) or None)
