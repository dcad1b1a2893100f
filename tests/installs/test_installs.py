"""Each documented way to install, followed by the main job."""

import os

import pytest

from tests.installs.user import FOLDERS


@pytest.fixture
def sources(origin, clone, dist, user):
    """What to give an installer for the core, the CLI, the server and the proxy."""
    if origin == "wheel":
        return [next(dist.glob(f"{name.replace('-', '_')}-*.whl")) for name in FOLDERS]
    if origin == "git":
        return [f"git+{clone.as_uri()}#subdirectory={folder}" for folder in FOLDERS.values()]
    return [os.path.relpath(clone / folder, user.folder) for folder in FOLDERS.values()]


every_origin = pytest.mark.parametrize("origin", ["wheel", "path", "git"])


@every_origin
def test_pip_installs_all_four_when_the_core_is_named_too(user, sources):
    user.activate_new_venv()

    user.run("pip", "install", *sources)

    user.use_library("python")
    user.use_cli("ctxjev")
    user.use_proxy("ctxjev")
    user.use_server("ctxjev-mcp")


@every_origin
def test_pipx_installs_each_command_after_the_core(user, sources):
    core, cli, server, proxy = sources

    user.run("pipx", "install", "--preinstall", core, "--preinstall", proxy, cli)
    user.run("pipx", "install", "--preinstall", core, server)

    user.use_cli("ctxjev")
    user.use_proxy("ctxjev")
    user.use_server("ctxjev-mcp")


@every_origin
def test_uvx_finds_the_core_in_the_repository_and_is_given_its_wheel(user, origin, sources):
    core, cli, server, _ = sources
    uvx = ("uvx", "--with", core) if origin == "wheel" else ("uvx",)

    user.use_cli(*uvx, "--from", cli, "ctxjev")
    user.use_server(*uvx, "--from", server, "ctxjev-mcp")
    with pytest.raises(AssertionError, match="install ctxjev-cli with its proxy extra"):
        user.use_proxy(*uvx, "--from", cli, "ctxjev")


@pytest.mark.parametrize("origin", ["path", "git"])
def test_uv_tool_install_finds_the_core_in_the_repository(user, sources):
    _, cli, server, _ = sources

    user.run(
        "uv", "tool", "install", f"ctxjev-cli[proxy] @ {cli}" if "git+" in cli else f"{cli}[proxy]"
    )
    user.run("uv", "tool", "install", server)

    user.use_cli("ctxjev")
    user.use_proxy("ctxjev")
    user.use_server("ctxjev-mcp")


@pytest.mark.parametrize("origin", ["wheel"])
def test_an_install_that_took_the_core_from_the_index_would_fail_these_tests(user, sources):
    with pytest.raises(AssertionError, match="No module named 'ctxjev_core'"):
        user.use_cli("uvx", "--from", sources[1], "ctxjev")
