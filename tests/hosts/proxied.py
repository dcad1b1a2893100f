"""Codex, OpenCode and Gemini CLI, each started by `ctxjev run` or alone."""

import json
from uuid import uuid4

from tests.hosts import anthropic_server, chat_server, gemini_server, responses_server
from tests.hosts.client import Client
from tests.proxy.command import CTXJEV


class Proxied(Client):
    run_options = ()

    def __init__(self, api, folder):
        super().__init__(self.name, api, folder)
        self.execute("git", "init")

    def say(self, prompt, *replies, resume=False, proxied=True, options=()):
        self.api.script.extend(replies)
        launcher = [CTXJEV, "run", *self.run_options] if proxied else []
        done = self.execute(*launcher, self.name, *self.arguments(prompt, resume, options))
        assert not self.api.script, f"the turn ended early: {done.stdout}{done.stderr}"
        return done.stderr

    def new_file(self, text):
        return self.write(f"src/{uuid4().hex[:8]}.py", text)


class ProxiedCodex(Proxied):
    """On its default model, which calls tools from JavaScript."""

    name = "codex"
    result_of = staticmethod(responses_server.output_of)
    QUIET = """
        approval_policy = "never"
        sandbox_mode = "danger-full-access"
        check_for_update_on_startup = false
        analytics.enabled = false
        features = { apps = false, plugins = false }
    """

    def configure(self, *lines):
        self.env["CODEX_HOME"] = str(self.config)
        (self.config / "config.toml").write_text("\n".join([self.QUIET, *lines]))

    def arguments(self, prompt, resume, options):
        return ["exec", *options, *(["resume", "--last"] if resume else []), prompt]

    def read(self, text):
        return self._script("exec_command", {"cmd": f"cat {self.new_file(text)}"}, ".output")

    def recall(self, **arguments):
        return self._script("mcp__ctxjev_proxy__ctxjev_recall", arguments, ".content[0].text")

    @staticmethod
    def _script(tool, arguments, field):
        return responses_server.script(
            f"text((await tools.{tool}({json.dumps(arguments)})){field})"
        )


class ProxiedOpenCode(Proxied):
    name = "opencode"

    def __init__(self, api, folder):
        super().__init__(api, folder)
        self.env |= {f"OPENCODE_DISABLE_{name}": "1" for name in ("AUTOUPDATE", "MODELS_FETCH")}
        self.env["npm_config_offline"] = "true"
        is_chat = isinstance(api, chat_server.ChatServer)
        server = chat_server if is_chat else anthropic_server
        self._call, self.result_of = server.call, server.result_of

    def arguments(self, prompt, resume, options):
        return ["run", *options, *(["--continue"] if resume else []), prompt]

    def read(self, text):
        return self._call("read", filePath=self.new_file(text))

    def recall(self, **arguments):
        return self._call("ctxjev-proxy_ctxjev_recall", **arguments)


class ProxiedGemini(Proxied):
    name = "gemini"
    result_of = staticmethod(gemini_server.result_of)

    def __init__(self, api, folder):
        super().__init__(api, folder)
        self.home = folder / "home/.gemini"
        self.home.mkdir()
        (self.home / "trustedFolders.json").write_text(json.dumps({str(folder): "TRUST_FOLDER"}))

    def configure(self, **settings):
        quiet = {
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
        }
        (self.home / "settings.json").write_text(f"// Mine.\n{json.dumps(quiet | settings)}")

    def arguments(self, prompt, resume, options):
        return [*options, *(["--resume", "latest"] if resume else []), "--prompt", prompt]

    def read(self, text):
        return gemini_server.call("read_file", file_path=self.new_file(text))

    def recall(self, **arguments):
        return gemini_server.call("mcp_ctxjev-proxy_ctxjev_recall", **arguments)
