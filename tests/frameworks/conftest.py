"""The frameworks run with no network but loopback, and nothing of the user's environment."""

import os
import tempfile

import pytest

from tests.isolation import bare_environment, isolate

QUIET = {
    "ANTHROPIC_API_KEY": "dummy",
    "OPENAI_API_KEY": "dummy",
    "GOOGLE_API_KEY": "dummy",
    "AWS_ACCESS_KEY_ID": "dummy",
    "AWS_SECRET_ACCESS_KEY": "dummy",
    "AWS_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "MSWEA_SILENT_STARTUP": "1",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "LANGSMITH_TRACING": "false",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_MODE": "PRODUCTION",  # or it loads any .env file above it
    "OTEL_SDK_DISABLED": "true",
}

# Before any framework is imported, since some read their settings then.
isolate()
_home = tempfile.TemporaryDirectory()
os.environ.clear()
os.environ.update(bare_environment(_home.name, **QUIET))

pytest.register_assert_rewrite("tests.frameworks.model")
from tests.frameworks.model import Model  # noqa: E402


@pytest.fixture(scope="session")
def server():
    with Model() as running:
        names = ("ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "AWS_ENDPOINT_URL")
        os.environ.update(dict.fromkeys(names, running.url), OPENAI_BASE_URL=f"{running.url}/v1")
        yield running


@pytest.fixture
def model(server):
    server.reset()
    return server
