"""An unpacked zip of Troupe under Wine, and the ways to drive it."""

import json
import os
import subprocess
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, TypeVar

WINE = "/usr/lib/wine/wine64"
SERVER = "/usr/lib/wine/wineserver"
PATIENCE = 180

T = TypeVar("T")
Status = dict[str, Any]


def until(find: Callable[[], T | None]) -> T:
    deadline = time.monotonic() + PATIENCE
    while not (found := find()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.2)
    return found


def text_of(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode(errors="replace")


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def visible_windows() -> list[str]:
    """Their titles."""
    search = ["xdotool", "search", "--onlyvisible", "--name", ".", "getwindowname", "%@"]
    return subprocess.run(search, capture_output=True, text=True, check=False).stdout.splitlines()


class Machine:
    """Its folders have spaces and Japanese in their names, as users' do."""

    def __init__(self, work: Path) -> None:
        self.work, self.home = work, work / "私の 作品"
        self.home.mkdir()
        with zipfile.ZipFile(next(work.glob("*.zip"))) as archive:
            archive.extractall(work / "ダウンロード 1")
        self.top = next((work / "ダウンロード 1").iterdir())
        self.program = self.top / "bin" / "troupe.exe"
        self.log = work / "prefix/drive_c/users/root/AppData/Local/troupe/log.txt"
        self.speaker = work / "speaker.raw"
        sound = f'pcm.!default {{ type file slave.pcm null file "{self.speaker}" format raw }}'
        (work / "alsa.conf").write_text(sound)
        self.environment = os.environ | {
            "USER": "root",
            "ALSA_CONFIG_PATH": f"/usr/share/alsa/alsa.conf:{work / 'alsa.conf'}",
            "WINE_D3D_CONFIG": "renderer=vulkan",
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
        }
        (work / "prefix").mkdir()
        subprocess.run([SERVER, "--persistent"], check=True)
        self.start("wineboot", "--init").wait()

    def start(self, program: Path | str, *arguments: str) -> "subprocess.Popen[bytes]":
        quiet = subprocess.DEVNULL
        command = [WINE, str(program), *arguments]
        return subprocess.Popen(
            command, cwd=self.home, env=self.environment, stdout=quiet, stderr=quiet
        )

    def attempt(
        self, program: Path | str, *arguments: str, folder: Path | None = None
    ) -> "subprocess.CompletedProcess[str]":
        command = [WINE, str(program), *arguments]
        # A pipe would be kept open by whichever of Wine's own processes this one happens to start.
        with TemporaryFile() as output, TemporaryFile() as errors:
            code = subprocess.call(
                command,
                cwd=folder or self.home,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                timeout=4 * PATIENCE,
            )
            return subprocess.CompletedProcess(command, code, text_of(output), text_of(errors))

    def run(self, program: Path | str, *arguments: str, folder: Path | None = None) -> str:
        done = self.attempt(program, *arguments, folder=folder)
        assert done.returncode == 0, f"{program} {arguments}\n{done.stdout}{done.stderr}"
        return done.stdout

    def troupe(self, arguments: str) -> str:
        return self.run(self.program, *arguments.split())

    def status_when(self, holds: Callable[[Status], object]) -> Status:
        def ask() -> Status | None:
            assert "Troupe" not in visible_windows(), "the launcher shows a message"
            answer = self.attempt(self.program, "ctl", "status", "--json")
            status: Status | None = json.loads(answer.stdout) if answer.returncode == 0 else None
            return status if status and holds(status) else None

        return until(ask)

    @contextmanager
    def show(self, *arguments: str) -> Iterator[Status]:
        """Starts it as Explorer does, waits until it plays, and ends it."""
        launcher = self.start(self.top / "Troupe.exe", *arguments)
        try:
            yield self.status_when(lambda it: it["frames"] > 5)
            self.troupe("ctl quit")
            assert launcher.wait(PATIENCE) == 0, self.log.read_text()
        finally:
            self.end_all()

    @contextmanager
    def on_direct3d(self) -> Iterator[None]:
        """With Windows' own compiler of shaders."""
        usual, compiler = self.environment, self.program.with_name("d3dcompiler_47.dll")
        compiler.write_bytes((self.work / compiler.name).read_bytes())
        overrides = usual["WINEDLLOVERRIDES"] + ";d3dcompiler_47=n"
        self.environment = usual | {
            "WGPU_BACKEND": "dx12",
            "WINEDLLOVERRIDES": overrides,
            # wgpu's check of an indirect draw puts root constants into it, which vkd3d ignores.
            "WGPU_VALIDATION_INDIRECT_CALL": "0",
        }
        try:
            yield
        finally:
            self.environment = usual
            compiler.unlink()

    def end_all(self) -> None:
        """This Wine is the checks' own, so nothing else has these names."""
        self.attempt("taskkill", "/F", "/IM", "Troupe.exe")

    def close(self) -> None:
        subprocess.run([SERVER, "--kill"], check=False)
        subprocess.run([SERVER, "--wait"], check=False)
