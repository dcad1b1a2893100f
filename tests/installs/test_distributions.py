import email
import tarfile
import zipfile

import pytest

from tests.installs.user import FOLDERS, ROOT, VERSION, run


@pytest.mark.parametrize("name", FOLDERS)
def test_a_wheel_is_typed_and_has_every_source_its_readme_and_the_licence(name, dist, clone):
    module = name.replace("-", "_")
    sources = run("git", "ls-files", cwd=clone / FOLDERS[name] / "src").splitlines()

    with zipfile.ZipFile(dist / f"{module}-{VERSION}-py3-none-any.whl") as wheel:
        files = [path for path in wheel.namelist() if ".dist-info/" not in path]
        about = f"{module}-{VERSION}.dist-info"
        metadata = email.message_from_string(wheel.read(f"{about}/METADATA").decode())
        licence = wheel.read(f"{about}/licenses/LICENSE")

    assert sorted(files) == sorted(sources)
    assert f"{module}/py.typed" in files
    assert licence == (ROOT / "LICENSE").read_bytes()
    assert metadata["License-Expression"] == "MIT"
    assert metadata.get_payload() == (ROOT / FOLDERS[name] / "README.md").read_text("utf-8")


def test_the_vocabulary_travels_with_its_notice(dist):
    with (
        zipfile.ZipFile(next(dist.glob("ctxjev_core-*.whl"))) as wheel,
        tarfile.open(next(dist.glob("ctxjev_core-*.tar.gz"))) as sdist,
    ):
        for names in (wheel.namelist(), sdist.getnames()):
            data = {name.partition("ctxjev_core/data/")[2] for name in names}
            assert {"o200k_base.bin", "NOTICE", "reuse.json"} <= data
