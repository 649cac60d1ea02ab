"""Puts the C library into the wheel: the one that TROUPE_LIBRARY names, or a fresh build."""

import json
import os
import subprocess
import sysconfig
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


def build_library(folder: str) -> str:
    command = "cargo build --release --locked -p troupe-c --message-format json-render-diagnostics"
    output = subprocess.check_output(command.split(), cwd=folder)
    messages = [json.loads(line) for line in output.splitlines()]
    return next(str(m["filenames"][0]) for m in reversed(messages) if "filenames" in m)


class LibraryHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        library = os.environ.get("TROUPE_LIBRARY") or build_library(self.root)
        build_data["force_include"][library] = "troupe/troupe_c.library"
        build_data["pure_python"] = False
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data["tag"] = f"py3-none-{platform}"
