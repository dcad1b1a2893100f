"""`ctxjev run opencode`."""

import json

from tests.hosts.anthropic_server import AnthropicServer
from tests.hosts.chat_server import ChatServer
from tests.hosts.marathon import check_marathon, check_resume_alone, compactions, reading
from tests.hosts.proxied import ProxiedOpenCode


def test_a_users_own_provider_is_compacted_before_opencode_would_summarise(tmp_path):
    with ChatServer() as api:
        opencode = ProxiedOpenCode(api, tmp_path)
        model = {"limit": {"context": 64_000, "output": 8000}}
        provider = {"options": {"baseURL": f"{api.url}/v1"}, "models": {"small": model}}
        settings = json.dumps({"$schema": "none", "provider": {"mine": provider}})
        opencode.write("opencode.json", settings)

        check_marathon(opencode, functions=100)
        check_resume_alone(opencode)

    assert (opencode.project / "opencode.json").read_text() == settings


def test_the_default_model_is_the_same_and_is_asked_the_same_way(tmp_path):
    with AnthropicServer() as api:
        opencode = ProxiedOpenCode(api, tmp_path)
        opencode.env |= {"ANTHROPIC_API_KEY": "dummy", "ANTHROPIC_BASE_URL": f"{api.url}/v1"}
        opencode.write("opencode.json", json.dumps({"enabled_providers": ["anthropic"]}))
        opencode.run_options = ["--trigger-tokens", "30000"]

        opencode.say("Read.", reading(opencode, 1, 60, 1))
        assert compactions(api) == 1
        opencode.say("Read.", ["No."], proxied=False)

    through, alone = (api.turns[n].body | {"tools": [], "messages": []} for n in (0, -1))
    assert through == alone
