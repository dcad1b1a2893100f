"""The TypeScript example, through `ctxjev serve`."""

import shutil
from pathlib import Path
from uuid import uuid4

from tests.hosts.anthropic_server import AnthropicServer, call, result_of
from tests.hosts.client import Client
from tests.hosts.marathon import check_marathon, check_resume_alone
from tests.proxy.command import served

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/proxy/agent.mts"


class Agent(Client):
    result_of = staticmethod(result_of)

    def __init__(self, api, folder):
        super().__init__("tsx", api, folder)
        shutil.copy(EXAMPLE, self.project)
        (self.project / "node_modules").symlink_to(self.binary.parents[1])
        self.env |= {"ANTHROPIC_API_KEY": "dummy", "ANTHROPIC_BASE_URL": f"{api.url}/v1"}

    def say(self, prompt, *replies, resume=False, proxied=True):
        """Each turn has a proxy of its own."""
        self.api.script.extend(replies)
        with served("--upstream", self.api.url, "--trigger-tokens", 20_000, env=self.env) as proxy:
            variables = [f"CTXJEV_URL={proxy.url}"] if proxied else []
            self.execute("env", *variables, self.binary, EXAMPLE.name, prompt)
        assert not self.api.script

    def read(self, text):
        return call("read", path=self.write(f"{uuid4().hex[:8]}.py", text))

    def recall(self, **arguments):
        return call("ctxjev_recall", **arguments)


def test_a_client_on_the_ai_sdk_is_compacted_and_recalls(tmp_path):
    with AnthropicServer() as api:
        check_marathon(agent := Agent(api, tmp_path))
        check_resume_alone(agent)
