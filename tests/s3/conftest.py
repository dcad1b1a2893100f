"""A real S3 server, with no network but loopback and nothing of the user's environment."""

import json
import os
import subprocess
import time
import uuid

import pytest

from tests.isolation import bare_environment, isolate

KEY, SECRET = "dummy", "dummy-secret"
SETTINGS = {
    "AWS_ENDPOINT_URL": "http://127.0.0.1:8333",
    "AWS_ACCESS_KEY_ID": KEY,
    "AWS_SECRET_ACCESS_KEY": SECRET,
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
}
START_SECONDS = 90


def pytest_addoption(parser):
    parser.addoption("--weed", default="weed", help="SeaweedFS's command")


@pytest.fixture(scope="session")
def server(request, tmp_path_factory):
    """A client of the server, which has a network of its own and so its usual ports."""
    isolate()
    folder = tmp_path_factory.mktemp("s3")
    os.environ.clear()
    os.environ.update(bare_environment(folder / "home", **SETTINGS))
    keys = [{"accessKey": KEY, "secretKey": SECRET}]
    identity = {"name": "tests", "credentials": keys, "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    flags = {
        "ip": "127.0.0.1",
        "dir": folder,
        "s3.config": folder / "s3.json",
        "s3.localSocket": folder / "s3.sock",
        "filer.localSocket": folder / "filer.sock",
        "master.peers": "none",
        "master.telemetry": "false",
        "master.volumeSizeLimitMB": 64,
        "volume.max": 100,
        "volume.minFreeSpace": "100MiB",
    }
    command = [request.config.getoption("weed"), "server", "-s3"]
    command += [f"-{name}={value}" for name, value in flags.items()]
    with (
        (folder / "log").open("wb") as log,
        subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as process,
    ):
        try:
            yield _once_ready(process, folder / "log")
        finally:
            process.kill()


def _once_ready(process, log):
    import s3fs

    client, deadline = s3fs.S3FileSystem(), time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        try:
            client.makedirs("bucket", exist_ok=True)
            client.pipe_file("bucket/ready", b"yes")
            return client
        except Exception:
            time.sleep(0.2)
    pytest.fail(f"the S3 server did not start:\n{log.read_text()[-2000:]}")


@pytest.fixture
def url(server):
    return f"s3://bucket/{uuid.uuid4()}"
