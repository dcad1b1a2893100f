"""Drive the real Codex, in a throwaway home, against a scripted API."""

import json

from tests.hosts.client import Client
from tests.hosts.responses_server import call, script

DIRECT_MODEL = "gpt-5.5"  # the last that calls its tools directly
SETTINGS = """\
model_provider = "scripted"
approval_policy = "never"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false
analytics.enabled = false
features.apps = false
features.remote_plugin = false

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "SCRIPTED_API_KEY"
wire_api = "responses"
"""


class Codex(Client):
    def __init__(self, api, folder, model=None):
        """With no `model` it uses its default, which makes its calls from a JavaScript program."""
        super().__init__("codex", api, folder)
        self.env |= {"CODEX_HOME": str(self.config), "SCRIPTED_API_KEY": "dummy"}
        self.has_direct_tools = model == DIRECT_MODEL
        pinned = f'model = "{model}"\n' if model else ""
        (self.config / "config.toml").write_text(pinned + SETTINGS.format(url=api.url))
        self.execute("git", "init")

    def shell(self, command):
        """The call by which this model runs a command."""
        if self.has_direct_tools:
            return call("exec_command", cmd=command)
        return script(f"text((await tools.exec_command({{cmd: {json.dumps(command)}}})).output)")

    def install_plugin(self, marketplace):
        self.run("plugin", "marketplace", "add", marketplace)
        self.run("plugin", "add", "ctxjev@ctxjev-plugins")

    def say(self, prompt, *replies, options=()):
        """Run one turn in which the model gives `replies`, and return what the user is shown."""
        self.api.script.extend(replies)
        done = self.execute(self.binary, "exec", *options, prompt)
        assert not self.api.script, f"the turn ended early: {done.stderr}"
        return done.stderr

    @property
    def rollouts(self):
        return sorted(self.config.glob("sessions/*/*/*/rollout-*.jsonl"))
