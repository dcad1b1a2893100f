"""The project's tasks: python3 run.py nox -s NAME. `python3 run.py nox --list` describes them."""

import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

import nox

# run.py has already made the environment, so most sessions need none of their own.
nox.options.default_venv_backend = "none"
nox.options.sessions = ["lint"]

ROOT = Path(__file__).resolve().parent
UV = os.environ.get("UV", "uv")  # `uv run` names itself here
# Outside the workspace, whose pins are for the project's own environment.
UV_PIP = (UV, "--quiet", "--directory", tempfile.gettempdir(), "pip")
BARE = ("--no-header", "--no-annotate")
CONSTRAINTS = re.compile(r"(?ms)^(constraint-dependencies = \[\n).*?^\]")
REQUIREMENTS = {
    "frameworks": ("--python-version=3.11", "--universal"),
    "peer_proxy": ("--python-version=3.11", "--universal"),
    "peers": ("--python-version=3.11", "--universal"),
    "zipapp": ("--python-version=3.9",),
}


def run_python(session: nox.Session, group: str, *arguments: str) -> None:
    """Runs Python with one more dependency group installed."""
    session.run(UV, "run", "--quiet", "--group", group, "python", *arguments)


def python_with_frameworks(session: nox.Session) -> str:
    """An environment of their own, since they hold back packages that the project shares."""
    environment = ROOT / ".cache/frameworks"
    python = str(environment / "bin/python")
    session.run(UV, "venv", "--quiet", "--allow-existing", "--python", sys.executable, environment)
    session.run(*UV_PIP, "sync", "--python", python, ROOT / "requirements/frameworks.txt")
    core = ROOT / "packages/core"
    session.run(*UV_PIP, "install", "--python", python, "--no-deps", "--editable", core)
    return python


def from_conda_forge(session: nox.Session, package: str, name: str = "") -> str:
    """The path of a package's command, which is installed on first use."""
    prefix = ROOT / ".cache/conda" / package
    if not (command := prefix / "bin" / (name or package)).exists():
        conda = shutil.which("micromamba") or shutil.which("conda")
        if not conda:
            session.error(f"{package} comes from conda-forge, which needs micromamba or conda")
        channel = ("--override-channels", "--channel", "conda-forge")
        session.run(conda, "create", "--yes", "--quiet", "--prefix", prefix, *channel, package)
    return str(command)


@nox.session
def lint(session: nox.Session) -> None:
    """Check style, types and the direction of imports."""
    session.run("ruff", "check")
    session.run("ruff", "format", "--check")
    session.run("mypy")
    session.run("lint-imports")
    run_python(session, "fit", "-c", "import benchmarks.estimator_fit, scripts.fit_reuse")


@nox.session
def hosts(session: nox.Session) -> None:
    """Test the plugins and the proxy in the real clients. Needs Linux and npm."""
    session.run(sys.executable, "-m", "pytest", "tests/hosts", *session.posargs)


@nox.session
def frameworks(session: nox.Session) -> None:
    """Test and type-check the adapters with the real frameworks. Needs Linux."""
    python = python_with_frameworks(session)
    adapters = (ROOT / "packages/core/src/ctxjev_core/adapters").glob("*.py")
    session.run(python, "-m", "mypy", "--cache-dir=.mypy_cache/frameworks", *adapters)
    session.run(python, "-c", "import benchmarks.loop_cost")
    session.run(python, "-m", "pytest", "tests/frameworks", *session.posargs)


@nox.session
def browser(session: nox.Session) -> None:
    """Test the --html page in the Chromium on PATH. Needs Linux."""
    run_python(session, "browser", "-m", "pytest", "tests/browser", *session.posargs)


@nox.session
def s3(session: nox.Session) -> None:
    """Test an archive in a real S3 server, SeaweedFS. Needs Linux."""
    server = from_conda_forge(session, "seaweedfs", "weed")
    run_python(session, "s3", "-m", "pytest", "tests/s3", f"--weed={server}", *session.posargs)


@nox.session
def build(session: nox.Session) -> None:
    """Build the sdist and the wheel of each published package, in dist/NAME."""
    for name in ("ctxjev-core", "ctxjev-cli", "ctxjev-mcp", "ctxjev-proxy"):
        session.run(UV, "build", "--clear", "--package", name, "--out-dir", f"dist/{name}")


@nox.session
def installs(session: nox.Session) -> None:
    """Build the distributions and install them every way, on 3.11 and the newest Python."""
    pythons = session.posargs or [
        "--python=3.11",
        f"--python={from_conda_forge(session, 'python')}",
    ]
    run_python(session, "installs", "-m", "pytest", "tests/installs", *pythons)


@nox.session
def workflows(session: nox.Session) -> None:
    """Check the GitHub workflows with actionlint."""
    session.run(from_conda_forge(session, "actionlint"))


@nox.session
def zipapp(session: nox.Session) -> None:
    """Rebuild the plugins' engine. With `-- --check`, fail if it is out of date."""
    session.run(sys.executable, "-m", "scripts.build_zipapp", *session.posargs)


@nox.session
def docs(session: nox.Session) -> None:
    """Rewrite the generated parts of the docs. With `-- --check`, fail if they are out of date."""
    session.run(sys.executable, "-m", "scripts.docs", *session.posargs)


@nox.session
def bench(session: nox.Session) -> None:
    """Run one of benchmarks/: `-- NAME [ARGUMENT...]`."""
    if not session.posargs:
        session.error("name a benchmark: nox -s bench -- NAME")
    name, *arguments = session.posargs
    python = python_with_frameworks(session) if name == "loop_cost" else sys.executable
    session.run(python, "-m", f"benchmarks.{name}", *arguments)


@nox.session
def fit(session: nox.Session) -> None:
    """Fit the reuse scorer on a folder of session logs: `-- CORPUS`."""
    run_python(session, "fit", "-m", "scripts.fit_reuse", *session.posargs)


@nox.session
def version(session: nox.Session) -> None:
    """Set the version everywhere: `-- VERSION [--release]`."""
    session.run(sys.executable, "-m", "scripts.set_version", *session.posargs)


@nox.session
def pins(session: nox.Session) -> None:
    """Pin every dependency at its newest version. Rebuild the zipapp afterwards."""
    project = ROOT / "pyproject.toml"
    original = project.read_text()
    project.write_text(CONSTRAINTS.sub(r"\1]", original))
    try:
        session.run(UV, "lock", "--quiet", "--upgrade")
        export = (UV, "export", "--all-groups", "--no-emit-workspace", "--no-hashes", *BARE)
        pinned = str(session.run(*export, silent=True, stderr=None))
    finally:
        project.write_text(original)
    rows = "".join(f'    "{pin}",\n' for pin in pinned.splitlines())
    project.write_text(CONSTRAINTS.sub(lambda found: f"{found[1]}{rows}]", original))
    for name, options in REQUIREMENTS.items():
        files = (ROOT / f"requirements/{name}.in", "-o", ROOT / f"requirements/{name}.txt")
        session.run(
            *UV_PIP, "compile", "--upgrade", "--no-python-downloads", *BARE, *options, *files
        )
