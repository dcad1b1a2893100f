import json
import shutil
import subprocess
import tomllib

import pytest

from scripts.set_version import ROOT, main, point_plugins

URL = "https://git.example/team/ctxjev"
POINTERS = [
    ".claude-plugin/marketplace.json",
    ".agents/plugins/marketplace.json",
    "plugins/codex/.mcp.json",
]


@pytest.fixture
def root(tmp_path):
    patterns = ["pyproject.toml", "packages/*/pyproject.toml", "plugins/**/*.json", *POINTERS[:2]]
    for path in (path for pattern in patterns for path in ROOT.glob(pattern)):
        copy = tmp_path / path.relative_to(ROOT)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)
    subprocess.run(["git", "init", "--quiet", tmp_path], check=True)
    return tmp_path


def texts(root):
    paths = (path for path in root.rglob("*") if path.suffix in (".toml", ".json"))
    return {path.relative_to(root).as_posix(): path.read_text("utf-8") for path in paths}


def pointers(root):
    claude, codex, servers = (json.loads((root / name).read_bytes()) for name in POINTERS)
    server = servers["mcpServers"]["ctxjev"]
    assert "TYPESAFE_API_KEY" in server["env_vars"]
    sources = [marketplace["plugins"][0]["source"] for marketplace in (claude, codex)]
    return [*sources, [server["command"], *server["args"]]]


def test_every_package_manifest_and_sibling_pin_gets_the_version_and_nothing_else_changes(root):
    before = texts(root)

    main(["71.2.3"], root)

    after = texts(root)
    projects = [tomllib.loads(text)["project"] for name, text in after.items() if "toml" in name]
    manifests = [json.loads(text) for name, text in after.items() if name.endswith("/plugin.json")]
    pins = [pin for project in projects for pin in project["dependencies"] if "==" in pin]
    assert [holder["version"] for holder in (*projects, *manifests)] == ["71.2.3"] * 8
    assert pins == ["ctxjev-core==71.2.3"] * 4
    assert '"ctxjev-proxy==71.2.3"' in after["packages/cli/pyproject.toml"]
    main([tomllib.loads(before["pyproject.toml"])["project"]["version"]], root)
    assert texts(root) == before


@pytest.mark.parametrize("from_git", [False, True])
def test_a_release_points_the_plugins_at_its_tag_and_its_server(root, from_git):
    if from_git:
        subprocess.run(["git", "-C", root, "remote", "add", "origin", f"{URL}.git"], check=True)

    main(["1.2.3", "--release", *([] if from_git else ["--repository", URL])], root)
    main(["1.3.0"], root)

    tag = {"source": "git-subdir", "url": f"{URL}.git", "ref": "v1.2.3"}
    assert pointers(root) == [
        {**tag, "path": "plugins/claude-code"},
        {**tag, "path": "./plugins/codex"},
        ["uvx", "ctxjev-mcp@1.2.3"],
    ]
    point_plugins(root, None)
    local = {"source": "local", "path": "./plugins/codex"}
    assert pointers(root) == ["./plugins/claude-code", local, ["ctxjev-mcp"]]


@pytest.mark.parametrize(
    "arguments",
    [
        ["v1.2.3"],
        ["1.2"],
        ["1.2.3", "--release"],
        ["1.2.3", "--release", "--repository", "git@git.example:team/ctxjev.git"],
        ["1.2.3", "--release", "--repository", "https://me:token@git.example/team/ctxjev"],
    ],
)
def test_a_bad_version_or_address_changes_nothing(root, arguments):
    before = texts(root)

    with pytest.raises(SystemExit, match="2"):
        main(arguments, root)

    assert texts(root) == before
