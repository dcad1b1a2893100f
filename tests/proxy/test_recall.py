"""What was cut comes back, to the key and the conversation that lost it."""

import json

import anyio
import mcp
import pytest

from ctxjev_core.archive import Archive, cut_ids_in, tool
from tests.histories import Reply, System, Tool, calls_in, filler, lines, png, read
from tests.proxy.upstream import ANTHROPIC, CHAT, every_api, work

OTHER_KEY = {"authorization": "Bearer second-key"}
LOST = "compute_filler0(41, limit=287)"


def recall(proxy, headers=None, **arguments):
    return proxy.post("/ctxjev/recall", json=arguments, headers=headers)


def over_mcp(proxy, **arguments):
    """A real MCP client, which has no key."""

    async def call():
        async with mcp.Client(str(proxy.base_url.join("/ctxjev/mcp"))) as client:
            [listed] = (await client.list_tools()).tools
            return await client.call_tool(listed.name, arguments)

    return anyio.run(call)


def seen_by_model(proxy, upstream, script, result, api=CHAT, headers=None):
    """What the provider is sent when the client files `result` as the tool's."""
    script = [*script, Reply(Tool(tool.NAME, {"query": str(script[1])[:60]}, result))]
    proxy.post(api.path, json=api.body(script), headers=headers)
    return [*calls_in(upstream.last.body).values()][-1].output


@pytest.fixture
def cut(proxy, upstream):
    """The id of something that the first key's conversation has lost."""
    proxy.post(CHAT.path, json=CHAT.body(work()))
    return min(cut_ids_in(upstream.last.raw.decode()))


def stored(cut):
    [file] = Archive().folder.rglob(f"{cut}.txt")
    return file.read_text("utf-8")


def test_a_plain_call_gives_the_definition_and_the_cut(proxy, cut):
    definition = proxy.get("/ctxjev/recall").json()
    first_line = recall(proxy, id=cut, lines="1:1").json()

    assert (definition["name"], definition["inputSchema"]) == (tool.NAME, tool.schema())
    assert first_line["type"] == "text"
    assert stored(cut).splitlines()[0] in first_line["text"]


def test_any_replica_answers_whichever_header_holds_the_key(start, cut):
    replica = start()
    del replica.headers["authorization"]

    assert recall(replica, {"x-api-key": "first-key"}, id=cut).json()["text"] == stored(cut)


def test_another_key_cannot_recall_it(proxy, upstream, cut):
    refused = recall(proxy, OTHER_KEY, id=cut)
    ticket = over_mcp(proxy, id=cut).content[0].text

    assert refused.status_code == 404
    assert seen_by_model(proxy, upstream, work(1), ticket, headers=OTHER_KEY).startswith("Error")


def test_mcp_without_a_key_recalls_for_the_conversation_that_asked(proxy, upstream, cut):
    ticket = over_mcp(proxy, id=cut).content[0].text

    assert seen_by_model(proxy, upstream, work(), ticket) == stored(cut)


def test_one_users_proxy_answers_mcp_at_once_from_their_own_archive(start, upstream):
    proxy = start(separates_keys=False)
    script = ["Look.", Reply(read("a.png", "", image=png(1500, 1500))), *filler(30)]
    proxy.post(ANTHROPIC.path, json=ANTHROPIC.body(script))
    [image] = Archive().folder.glob("*.png")

    [content] = over_mcp(proxy, id=image.stem).content

    assert (content.mime_type, content.data) == Archive().image(image.stem)
    assert over_mcp(proxy, id="c" + "0" * 18).is_error


@every_api
def test_a_search_covers_its_own_conversation_and_no_other(proxy, upstream, api):
    own, other = work(), work(topic="other")
    for script in (own, other):
        proxy.post(api.path, json=api.body(script))
    ticket = recall(proxy, query=LOST).json()["text"]

    found = seen_by_model(proxy, upstream, own, ticket, api)
    not_found = seen_by_model(proxy, upstream, other, ticket, api)

    assert f"filler0_item_41 = {LOST}" in found
    assert "filler0_item" not in not_found
    assert "ticket" not in not_found


def test_an_answer_stays_the_same_on_later_requests_and_other_replicas(start, upstream):
    proxy = start(trigger_tokens=16_000)
    ticket = json.dumps(recall(proxy, query="filler0_item_41").json())
    script = [*work(), Reply(Tool(tool.NAME, {}, ticket))]
    proxy.post(CHAT.path, json=CHAT.body(script))
    first = upstream.last.body["messages"]

    start(trigger_tokens=16_000).post(CHAT.path, json=CHAT.body([*script, Reply("So."), "Go on."]))

    assert LOST in first[-1]["content"]
    assert upstream.last.body["messages"][: len(first)] == first


@every_api
def test_a_ticket_outside_a_tool_result_stays_a_ticket(proxy, upstream, api):
    ticket = recall(proxy, query=LOST).json()["text"]

    proxy.post(api.path, json=api.body([*work(), Reply("Done."), ticket]))

    assert ticket in json.dumps(upstream.last.body[api.key][-1])


def test_recall_works_after_a_logins_token_is_refreshed(proxy, upstream, cut):
    proxy.post(CHAT.path, json=CHAT.body(work(31)), headers=OTHER_KEY)

    assert "filler" in recall(proxy, OTHER_KEY, id=cut).json()["text"]


@pytest.mark.parametrize(
    "raw",
    [b"", b"[]", b"{}", b'{"id": 5}', json.dumps({"query": "a" * 5000})],
    ids=lambda raw: str(raw[:9]),
)
def test_a_bad_call_gets_an_error(proxy, raw):
    assert proxy.post("/ctxjev/recall", content=raw).status_code == 400


@pytest.mark.parametrize(
    ("message", "code"),
    [
        ([], -32700),
        ({"id": 1, "method": "resources/list"}, -32601),
        ({"id": 1, "method": "tools/call", "params": {"name": "other"}}, -32602),
    ],
)
def test_a_bad_mcp_message_gets_an_error(proxy, message, code):
    assert proxy.post("/ctxjev/mcp", json=message).json()["error"]["code"] == code


@pytest.mark.parametrize("has_key", [True, False])
def test_an_answer_fits_beside_a_large_system_prompt(proxy, upstream, has_key):
    script = [System(lines("rule", 420)), "Look.", Reply(read("a.py", lines("big", 900)))]
    script += filler(3, size=5)
    proxy.post(CHAT.path, json=CHAT.body(script))
    [cut] = cut_ids_in(calls_in(upstream.last.body)["call_0"].output)
    direct = recall(proxy, id=cut).json()["text"]

    seen = seen_by_model(
        proxy, upstream, script, direct if has_key else over_mcp(proxy, id=cut).content[0].text
    )

    assert lines("big", 900).startswith(seen.rpartition("\n[page 1 of")[0] or "no page")
