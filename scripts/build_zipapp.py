"""Build the engine of both plugins: python scripts/build_zipapp.py [--check]

The bytes depend only on the sources and on requirements/zipapp.txt, so any machine can check them.
"""

import argparse
import hashlib
import io
import json
import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENGINE = ROOT / "packages/plugin-engine"
PACKAGES = [ROOT / "packages/core/src/ctxjev_core", ENGINE / "src/ctxjev_plugin"]
PINS = ROOT / "requirements/zipapp.txt"
PLUGINS = ["plugins/claude-code", "plugins/codex"]
UNUSED = {"adapters", "evaluation"}
UNIX = 3


def vendored() -> Path:
    """The folder of the pinned dependencies, installed on first use."""
    folder = ROOT / ".cache/zipapp" / hashlib.sha256(PINS.read_bytes()).hexdigest()[:16]
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        staging = Path(tempfile.mkdtemp(dir=folder.parent))
        uv = os.environ.get("UV", "uv")  # `uv run` sets this, for a uv that is not on the PATH
        install = [uv, "pip", "install", "--quiet", "--no-deps"]
        target = ["--python", sys.executable, "--target", str(staging), "--only-binary=:all:"]
        command = [*install, *target, "--requirements", str(PINS)]
        # Outside the workspace, whose constraints are for newer Pythons.
        subprocess.run(command, cwd=tempfile.gettempdir(), check=True)
        staging.rename(folder)
    return folder


def files_under(folder: Path) -> Iterator[Path]:
    return (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")


def members() -> Iterator[tuple[str, Path]]:
    yield "__main__.py", ENGINE / "zipapp_main.py"
    yield "licenses/ctxjev/LICENSE", ENGINE / "LICENSE"
    for package in PACKAGES:
        for path in files_under(package):
            # The vocabulary is of no use without tiktoken, and the data's NOTICE is about it.
            if path.suffix in {".py", ".json"} and path.parent.name not in UNUSED:
                yield path.relative_to(package.parent).as_posix(), path
    folder = vendored()
    for path in files_under(folder):
        relative = path.relative_to(folder)
        top = relative.parts[0]
        if not top.endswith(".dist-info"):
            if path.suffix in {".py", ".pem"}:
                yield relative.as_posix(), path
        elif path.name.startswith("LICENSE"):
            yield f"licenses/{top.removesuffix('.dist-info')}/{path.name}", path


def zipapp() -> bytes:
    buffer = io.BytesIO()
    # Sources, stored: bytecode differs between Pythons, and deflate between builds of zlib.
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, path in sorted(members()):
            member = zipfile.ZipInfo(name)
            member.create_system, member.external_attr = UNIX, 0o644 << 16
            archive.writestr(member, path.read_bytes())
    return buffer.getvalue()


def recall_tool() -> bytes:
    """The core's definition for the mod, which would otherwise start Python in every session."""
    from ctxjev_core.archive import tool  # the zipapp itself builds on a bare Python

    definition = json.dumps(
        {"description": tool.DESCRIPTION, "inputSchema": tool.schema()}, indent=2
    )
    return f"// Written by scripts/build_zipapp.py.\nexport const RECALL = {definition}\n".encode()


def outputs() -> dict[str, bytes]:
    """Each generated file of the plugins, by its path from the repository's root."""
    shared = {
        "engine/ctxjev.pyz": zipapp(),
        "engine/launch.sh": (ENGINE / "launch.sh").read_bytes(),
        "LICENSE": (ENGINE / "LICENSE").read_bytes(),
    }
    files = {f"{plugin}/{name}": data for plugin in PLUGINS for name, data in shared.items()}
    return files | {"plugins/claude-code/hooks/recall-tool.js": recall_tool()}


def write(root: Path) -> None:
    for name, data in outputs().items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)


def stale(root: Path) -> list[str]:
    return [
        name
        for name, data in outputs().items()
        if not (root / name).exists() or (root / name).read_bytes() != data
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; fail if out of date")
    parser.add_argument("--root", type=Path, default=ROOT, help="the folder that holds plugins/")
    arguments = parser.parse_args()
    if not arguments.check:
        write(arguments.root)
    elif names := stale(arguments.root):
        sys.exit(f"Out of date: {', '.join(names)}. Run scripts/build_zipapp.py.")


if __name__ == "__main__":
    main()
