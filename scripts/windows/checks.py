"""What `scripts/test-wine` tries. The arguments are its folder, and the checks to run."""

import array
import math
import shutil
import socket
import sys
import tarfile
import traceback
import wave
import zipfile
from collections.abc import Callable
from pathlib import Path

from PIL import Image, ImageChops, ImageOps, ImageStat
from wine import PATIENCE, Machine, until, visible_windows, windows_path

# Each test that Wine cannot pass, with a file of its source and the words there that show why.
LACKING = {
    "a_child_cannot_pass_its_memory_cap": (
        "dlls/ntdll/unix/sync.c",
        "req->limit_flags = basic_limit->LimitFlags;",
        "of a job's limits only the flags are passed on, and no amount",
    ),
    "a_spinning_child_uses_cpu_time": (
        "dlls/ntdll/unix/sync.c",
        "memset( accounting, 0, sizeof(*accounting) );",
        "a job's CPU time is always zero",
    ),
    "an_importer_can_read_but_neither_write_nor_start_programs": (
        "dlls/ntdll/unix/security.c",
        'FIXME( "TokenIntegrityLevel stub!\\n" );',
        "lowering a process's integrity does nothing",
    ),
}
SCENE = '[[model]]\nname = "lead"\nfile = "demo:poppy.pmx"\nmotion = "demo:poppy.vmd"\n'
NEGATIVE = """
float Script : STANDARDSGLOBAL <
    string ScriptClass = "scene"; string ScriptOrder = "postprocess"; > = 0.8;
texture Scene : RENDERCOLORTARGET < float2 ViewportRatio = {1, 1}; >;
sampler SceneSampler = sampler_state { texture = <Scene>; };
float2 Size : VIEWPORTPIXELSIZE;
float4 White = 1;
float Far = 1;
float4 Negative(float2 uv : TEXCOORD0) : COLOR {
    return float4(1 - tex2D(SceneSampler, uv + 0.5 / Size).rgb, 1);
}
technique < string Script = "RenderColorTarget=Scene; ClearSetColor=White; ClearSetDepth=Far;"
    "Clear=Color; Clear=Depth; ScriptExternal=Color; RenderColorTarget=; Pass=P;"; > {
    pass P < string Script = "Draw=Buffer;"; > { PixelShader = compile ps_3_0 Negative(); }
}
"""
TRIANGLE = "xof 0302txt 0064\nMesh { 3; 0;0;0;, 0;0.01;0;, 0.01;0;0;; 1; 3;0,1,2;; }\n"


def picture(machine: Machine, arguments: str) -> Image.Image:
    machine.troupe(f"render {arguments} --frames 30 --size 320x180 -o 絵.png")
    with Image.open(machine.home / "絵.png") as image:
        return image.convert("RGB")


def distance(one: Image.Image, other: Image.Image) -> float:
    """The mean difference of a channel, out of 255."""
    return sum(ImageStat.Stat(ImageChops.difference(one, other)).mean) / 3


def scene(machine: Machine, more: str = "") -> Path:
    path = machine.home / "舞台.toml"
    path.write_text(SCENE + more)
    return path


def with_effect(machine: Machine) -> str:
    (machine.home / "反転.x").write_text(TRIANGLE)
    (machine.home / "反転.fx").write_text(NEGATIVE)
    return scene(machine, '[[model]]\nfile = "反転.x"\n').name


def with_music(machine: Machine) -> Path:
    tone = array.array("h", (int(9000 * math.sin(it / 20)) for it in range(48000 * 30)))
    with wave.open(str(machine.home / "曲.wav"), "wb") as song:
        song.setparams((1, 2, 48000, 0, "NONE", ""))
        song.writeframes(tone.tobytes())
    return scene(machine, '[audio]\nfile = "曲.wav"\n')


def os_layer(machine: Machine) -> None:
    tests = machine.work / "os.exe"
    report = machine.run(tests, *(f"--skip={name}" for name in LACKING))
    print("   ", report.strip().splitlines()[-1])
    with tarfile.open(max(Path("/usr/src/wine").glob("*.orig.tar.xz"))) as source:
        files = {name.partition("/")[2]: name for name in source.getnames()}
        for test, (file, words, why) in LACKING.items():
            text = source.extractfile(files[file])
            before, found, _ = (text.read().decode() if text else "").partition(words)
            assert found, f"Wine has changed, so try {test} again"
            line = len(before.splitlines())
            print(f"    skipped {test}: {why}\n      {file}:{line}: {words}")


def double_click(machine: Machine) -> None:
    version = machine.troupe("--version").split()[1]
    for program in (machine.top / "Troupe.exe", machine.program):
        assert version.encode("utf-16-le") in program.read_bytes()
    with machine.show() as status:
        assert {model["state"] for model in status["models"]} == {"running"}
        assert until(visible_windows) == ["troupe"]


def drop_on_icon(machine: Machine) -> None:
    download = machine.home / "小物.zip"
    with zipfile.ZipFile(download, "w") as archive:
        archive.writestr("配布/小物.x", TRIANGLE)
    with machine.show(windows_path(download)):
        machine.status_when(lambda it: any("小物" in model["name"] for model in it["models"]))


def failed_start(machine: Machine) -> None:
    broken = machine.home / "壊れた.toml"
    broken.write_text("[[model")
    machine.start(machine.top / "Troupe.exe", windows_path(broken))
    until(lambda: "Troupe" in visible_windows())
    assert "壊れた.toml" in machine.log.read_text()


def kill_and_restart(machine: Machine) -> None:
    with machine.show(windows_path(scene(machine))) as status:
        machine.run("taskkill", "/F", "/PID", str(status["models"][0]["pid"]))
        lead = machine.status_when(
            lambda it: it["models"][0]["restarts"] and it["models"][0]["state"] == "running"
        )["models"][0]
        assert lead["restarts"] == 1 and lead["pid"] != status["models"][0]["pid"]


def crash(machine: Machine) -> None:
    machine.start(machine.top / "Troupe.exe")
    machine.run("taskkill", "/F", "/PID", str(machine.status_when(lambda it: it["frames"])["pid"]))
    until(lambda: "Troupe" in visible_windows())
    # The workers have gone too, and only the launcher is left with its message.
    until(lambda: machine.run("tasklist").lower().count("troupe.exe") == 1)


def save_and_reopen(machine: Machine) -> None:
    with machine.show(windows_path(with_music(machine))):
        for command in ("pause", "seek 45", "change scale 0.5 --model lead", "save 保存.toml"):
            machine.troupe(f"ctl {command}")
        machine.troupe("ctl screenshot before.png")
    assert 'file = "曲.wav"' in (machine.home / "保存.toml").read_text()
    with machine.show(windows_path(machine.home / "保存.toml")):
        for command in ("pause", "seek 45", "screenshot after.png"):
            machine.troupe(f"ctl {command}")
    before, after = (Image.open(machine.home / f"{it}.png") for it in ("before", "after"))
    assert distance(before.convert("RGB"), after.convert("RGB")) < 0.2


def effect(machine: Machine) -> None:
    file = with_effect(machine)
    plain = picture(machine, f"{file} --no-effects")
    assert distance(picture(machine, file), ImageOps.invert(plain)) < 2


def plugin(machine: Machine) -> None:
    for file in (machine.work / "troupe-plugin-hop.exe", machine.top / "lib" / "troupe_c.dll"):
        shutil.copy(file, machine.program.parent)
    machine.troupe("plugin check hop")
    with machine.show(windows_path(scene(machine, 'plugin = "hop"\n'))) as status:
        assert status["models"][0]["state"] == "running"
        machine.troupe("ctl set lead hop 1")


def sound(machine: Machine) -> None:
    machine.speaker.unlink(missing_ok=True)
    with machine.show(windows_path(with_music(machine))):
        until(lambda: machine.speaker.exists() and machine.speaker.read_bytes().strip(b"\0"))
        machine.status_when(lambda it: not it["music"].get("silent"))


def frames_in(machine: Machine, film: str) -> int:
    decode = f"-i {film} -an -fps_mode passthrough -f image2pipe -c:v pam -y frames"
    machine.run(machine.program.with_name("ffmpeg.exe"), *decode.split())
    return (machine.home / "frames").read_bytes().count(b"ENDHDR")


def export(machine: Machine) -> None:
    file = with_music(machine).name
    for film in ("動画.mp4", "動画.webm", "動画.mov", "動画.gif"):
        machine.troupe(f"render {file} --frames 0..10 --size 161x90 -o {film}")
        assert frames_in(machine, film) == 10, film
    heard = machine.attempt(machine.program.with_name("ffmpeg.exe"), "-i", "動画.mp4").stderr
    assert "Video: h264" in heard and "Audio: aac" in heard, heard
    behind = picture(machine, scene(machine, '[video]\nfile = "動画.mp4"\n').name)
    assert distance(behind, picture(machine, scene(machine).name)) > 1


def stream(machine: Machine) -> None:
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(PATIENCE)
        address = f"tcp://127.0.0.1:{server.getsockname()[1]}"
        with machine.show(windows_path(scene(machine))):
            machine.troupe(f"ctl stream {address} --size 320x180")
            with server.accept()[0] as connection:
                (machine.home / "live.ts").write_bytes(connection.makefile("rb").read(188 * 200))
            machine.troupe("ctl stream 配信.mkv --size 320x180")
            machine.status_when(lambda it: it["streams"][-1]["frames"] > 10)
    assert set((machine.home / "live.ts").read_bytes()[::188]) == {0x47}
    assert frames_in(machine, "配信.mkv") > 10


def hlsl(machine: Machine) -> None:
    files = sorted(it.name for it in (machine.work / "hlsl").iterdir())
    with machine.on_direct3d():
        report = machine.run(machine.work / "fxc.exe", *files, folder=machine.work / "hlsl")
    times = [int(line.split()[1]) for line in report.splitlines()]
    assert len(times) == len(files) > 0
    print(f"    {len(times)} shaders in {sum(times) / 1000:.0f} s; the slowest in {max(times)} ms")


def direct3d(machine: Machine) -> None:
    for arguments in ("", "--look stage", with_effect(machine)):
        usual = picture(machine, arguments)
        with machine.on_direct3d():
            apart = distance(picture(machine, arguments), usual)
        print(f"    {arguments or 'the demo'}: {apart:.2f} of 255 from Vulkan's picture")
        # vkd3d does not say that it draws in software, so only it gets anisotropic filtering.
        assert apart < 2
    with machine.on_direct3d(), machine.show():
        assert until(visible_windows) == ["troupe"]


CHECKS: list[Callable[[Machine], None]] = [
    os_layer,
    double_click,
    drop_on_icon,
    failed_start,
    kill_and_restart,
    crash,
    save_and_reopen,
    effect,
    plugin,
    sound,
    export,
    stream,
    hlsl,
    direct3d,
]


def main() -> int:
    known = {check.__name__: check for check in CHECKS}
    chosen = [known[name] for name in sys.argv[2:]] or CHECKS
    machine, failures = Machine(Path(sys.argv[1])), 0
    for check in chosen:
        print(check.__name__, flush=True)
        try:
            check(machine)
        except Exception:
            failures += 1
            log = machine.log.read_text() if machine.log.exists() else ""
            print(f"    FAILED\n{traceback.format_exc()}{log}", flush=True)
        machine.end_all()
    machine.close()
    print(f"{len(chosen) - failures} passed, {failures} failed")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
