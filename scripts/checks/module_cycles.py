"""Fails if the modules of a crate depend on each other in a cycle.

Usage: module_cycles.py SOURCE_FOLDER...

A module is a file. It depends on the file that defines each item that it names, so a re-export is
followed to the definition and is not itself a dependency. Unit tests are left out, and so are calls
of methods, since those need no import.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path

ItemPath = tuple[str, ...]

COMMENT_OR_LITERAL = re.compile(
    r"""//[^\n]*|/\*.*?\*/|\bb?r(\#*)".*?"\1|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'""", re.DOTALL
)
UNIT_TESTS = re.compile(
    r"^#\[cfg\((?:all\()?test\b[^\n]*\nmod \w+ \{.*?^\}", re.DOTALL | re.MULTILINE
)
USE = re.compile(r"(\bpub(?:\([^)]*\))? )?\buse ([\w{][^;]*);")
DEFINITION = re.compile(r"\b(?:struct|enum|union|trait|type|fn|const|static|macro_rules!) (\w+)")
QUALIFIED_NAME = re.compile(r"(?<![\w:.$])\w+(?:::\w+)+")


@dataclass
class Module:
    file: Path
    code: str
    imports: dict[str, ItemPath] = field(default_factory=dict)
    globs: list[ItemPath] = field(default_factory=list)
    uses: list[ItemPath] = field(default_factory=list)


def leaves(tree: str) -> Iterator[tuple[str, ItemPath]]:
    """The name and the path of each thing that a `use` brings in."""
    prefixes: list[ItemPath] = [()]
    for text, separator in re.findall(r"([^{},]*)([{},]|$)", tree):
        spelling, _, alias = text.strip().partition(" as ")
        path = prefixes[-1] + tuple(part for part in spelling.split("::") if part)
        if separator == "{":
            prefixes.append(path)
        elif spelling:
            path = path[:-1] if path[-1] == "self" else path
            yield alias or path[-1], path
        if separator == "}":
            prefixes.pop()


def read(file: Path) -> Module:
    code = UNIT_TESTS.sub("", COMMENT_OR_LITERAL.sub("", file.read_text(encoding="utf-8")))
    module = Module(file, USE.sub("", code))
    words = set(re.findall(r"\w+", module.code))
    for is_public, tree in USE.findall(code):
        for name, path in leaves(tree):
            if name == "*":
                module.globs.append(path[:-1])
            else:
                module.imports[name] = path
                if not is_public or name in words:
                    module.uses.append(path)
    module.uses += [tuple(name.split("::")) for name in QUALIFIED_NAME.findall(module.code)]
    if module.globs:
        module.uses += [(word,) for word in sorted(words) if word[0].isupper()]
    return module


class Crate:
    def __init__(self, folder: Path) -> None:
        self.modules: dict[ItemPath, Module] = {}
        for file in sorted(folder.rglob("*.rs")):
            path = file.relative_to(folder).with_suffix("").parts
            is_folder = path[-1] == "mod" or path in [("lib",), ("main",)]
            self.modules.setdefault(path[:-1] if is_folder else path, read(file))

    def definer(self, at: ItemPath, path: ItemPath, depth: int = 0) -> ItemPath | None:
        """The module that defines what `path` names in the module `at`, if it is in this crate."""
        if at not in self.modules or depth > 12:
            return None
        if not path:
            return at
        module, name, rest = self.modules[at], path[0], path[1:]
        step = {"crate": (), "super": at[:-1], "self": at}.get(name, (*at, name))
        if step in self.modules:
            return self.definer(step, rest, depth)
        if name in module.imports:
            return self.definer(at, module.imports[name] + rest, depth + 1)
        if name in DEFINITION.findall(module.code):
            return at
        # Each glob counts for several steps, which keeps globs of each other from taking long.
        found = (self.definer(at, glob + path, depth + 5) for glob in module.globs)
        return next((definer for definer in found if definer is not None), None)

    def cycles(self) -> Iterator[str]:
        """Describes cycles until breaking one link of each would leave none."""
        graph: dict[ItemPath, dict[ItemPath, str]] = {at: {} for at in self.modules}
        for at, module in self.modules.items():
            for path in module.uses:
                # Importing a module is no dependency until an item of it is named.
                definer = self.definer(at, path)
                if definer is not None and definer != at and definer[-1:] != path[-1:]:
                    graph[at].setdefault(definer, "::".join(path))
        while True:
            try:
                TopologicalSorter(graph).prepare()
                return
            except CycleError as error:
                cycle = error.args[1][::-1]
            links = list(pairwise(cycle))
            yield "".join(f"\n  {self.modules[a].file} uses {graph[a][b]}" for a, b in links)
            user, used = min(links, key=lambda link: len(link[1]) - len(link[0]))
            del graph[user][used]


if __name__ == "__main__":
    found = [cycle for folder in sys.argv[1:] for cycle in Crate(Path(folder)).cycles()]
    for cycle in found:
        print(f"error: these modules depend on each other:{cycle}", file=sys.stderr)
    sys.exit(bool(found))
