"""`ctxjev run codex`, on Codex's default model."""

import json
import re
import ssl

import pytest
import trustme

from tests.hosts.chatgpt_server import ChatGptServer
from tests.hosts.codex import DIRECT_MODEL
from tests.hosts.marathon import (
    check_marathon,
    check_recall,
    check_resume_alone,
    compactions,
    reading,
)
from tests.hosts.proxied import ProxiedCodex
from tests.hosts.responses_server import ResponsesServer, call

SOONER = "model_auto_compact_token_limit = 60000"


@pytest.fixture
def codex(tmp_path):
    with ResponsesServer() as api:
        codex = ProxiedCodex(api, tmp_path)
        codex.configure(f'openai_base_url = "{api.url}/v1"')
        codex.env["CODEX_API_KEY"] = "dummy"
        yield codex


def test_with_an_api_key_and_default_limits_it_never_summarises(codex):
    settings = (codex.config / "config.toml").read_text()

    shown = check_marathon(codex, functions=120, at_once=4)
    check_resume_alone(codex)

    assert re.search(r"\nctxjev: \d+ compactions cut [\d,]+ tokens; .*\n\Z", shown)
    assert (codex.config / "config.toml").read_text().startswith(settings)
    assert "ctxjev" not in (codex.config / "config.toml").read_text()


def test_a_chatgpt_login_keeps_its_region_and_outlives_its_token(tmp_path):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    with ChatGptServer(tls) as api:
        codex = ProxiedCodex(api, tmp_path)
        # Left to itself, it would fetch its catalog from the real service.
        catalog = codex.write("catalog.json", codex.run("debug", "models", "--bundled"))
        own = (f'chatgpt_base_url = "{api.url}/backend-api"', f'model_catalog_json = "{catalog}"')
        codex.configure(*own, SOONER)
        (codex.config / "auth.json").write_text(json.dumps(api.login()))
        codex.env["CODEX_CA_CERTIFICATE"] = str(tmp_path / "authority.pem")
        codex.env["CODEX_REFRESH_TOKEN_URL_OVERRIDE"] = f"{api.url}/oauth/token"

        check_marathon(codex, at_once=2)
        check_resume_alone(codex)

    assert len({head["authorization"] for head in api.heads}) == 2
    assert {head["x-openai-account-routing-override"] for head in api.heads} == {"us"}
    assert {head["content-encoding"] for head in api.heads} == {"zstd", None}


def test_a_provider_from_a_profile_and_options_after_the_subcommand_are_respected(codex):
    provider = f'name = "mine", base_url = "{codex.api.url}/v1", env_key = "CODEX_API_KEY"'
    profile = f'model_provider = "mine"\nmodel_providers.mine = {{ {provider} }}'
    (codex.config / "work.config.toml").write_text(profile)
    codex.configure()
    options = ["--profile", "work", "-c", SOONER]

    codex.say("Read.", reading(codex, 1, 60, 3), options=options)

    assert (compactions(codex.api), codex.api.summaries) == (1, [])
    check_recall(codex, options=options)


def test_with_no_base_url_each_kind_of_login_has_its_own_upstream(codex):
    """Only the plan is looked at: nothing is sent."""
    codex.configure()
    program = """
from ctxjev_proxy.hosts import codex, launch
from ctxjev_proxy.routes import route_for
with codex.launch(launch.Start("codex", [], "", "")) as plan:
    for headers in ({}, {"chatgpt-account-id": "a"}):
        path = "/backend-api/codex/responses"
        print(route_for(plan.routes, path, headers).url_for(path, b""))
"""

    assert codex.execute("python", "-c", program).stdout.split() == [
        "https://api.openai.com/v1/responses",
        "https://chatgpt.com/backend-api/codex/responses",
    ]


def test_only_the_reported_usage_can_bring_on_a_summary(codex):
    """Only the older model counts its own copy of the reasoning."""
    thought = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "A" * 500_000}
    codex.configure(f'openai_base_url = "{codex.api.url}/v1"', f'model = "{DIRECT_MODEL}"', SOONER)
    codex.api.tokens = lambda body: 1000

    codex.say("Think.", [thought, "Done."])
    codex.say("Go on.", [call("exec_command", cmd="true")], ["Done."], resume=True)

    assert codex.api.summaries == []
