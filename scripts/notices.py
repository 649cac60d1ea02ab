"""Prints the licence notices of every crate that is linked into some packages.

The first argument is the target, and the others choose the packages, as for `cargo tree`.
"""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

Crate = dict[str, Any]

NOTICE = re.compile(r"(?i)licen[cs]e|copying|copyright|notice|patents")
CODE = {".rs", ".toml", ".py", ".sh", ".yml"}
FONTS = {".ttf", ".otf"}
RULE = "=" * 80
PREFACE = """\
Troupe's programs and library contain the crates below, unmodified. Where a crate offers a choice of
licences, any of them may be taken. The source of each is at its address, and in the Rust package
registry under its name and version. The texts that the crates came with follow the list."""


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked"], encoding="utf-8")


def linked_crates(target: str, packages: list[str]) -> list[Crate]:
    options = ["--edges=normal,no-proc-macro", "--prefix=none", f"--target={target}"]
    tree = cargo("tree", *options, *packages)
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    crates = json.loads(cargo("metadata", "--format-version=1", f"--filter-platform={target}"))
    return [
        crate
        for crate in crates["packages"]
        if crate["source"] and (crate["name"], f"v{crate['version']}") in linked
    ]


def notices(crate: Crate) -> list[str]:
    """A font's licence lies beside it, under any name."""
    folder = Path(crate["manifest_path"]).parent
    files = [file for file in sorted(folder.rglob("*")) if file.is_file()]
    with_fonts = {file.parent for file in files if file.suffix in FONTS}
    return [
        file.read_text("utf-8", errors="replace").strip()
        for file in files
        if (NOTICE.search(str(file.relative_to(folder))) and file.suffix not in CODE)
        or (file.parent in with_fonts and file.suffix == ".txt")
    ]


def main() -> None:
    sections = [PREFACE]
    holders: dict[str, list[str]] = {}
    for crate in linked_crates(sys.argv[1], sys.argv[2:]):
        title, texts = f"{crate['name']} {crate['version']}", notices(crate)
        lines = [f"{title}: {crate['license'] or 'see below'}", crate["repository"]]
        if crate["authors"]:
            lines.append(f"Copyright {', '.join(crate['authors'])}")
        if not texts:
            names = set(re.findall(r"[\w.-]+", crate["license"])) - {"OR", "AND", "WITH"}
            lines += [f"Terms: https://spdx.org/licenses/{name}" for name in sorted(names)]
        sections.append("\n    ".join(filter(None, lines)))
        for text in dict.fromkeys(texts):
            holders.setdefault(text, []).append(title)
    for text, titles in holders.items():
        sections.append(f"{RULE}\n{', '.join(titles)}\n{RULE}\n\n{text}")
    sys.stdout.buffer.write("\n\n".join(sections).encode() + b"\n")


if __name__ == "__main__":
    main()
