"""The server's `recall` is the core's tool."""

import json

from ctxjev_core.archive import Archive, cut_ids_in, tool
from tests.histories import Reply, anthropic, lines, png, read, session
from tests.mcp_server.client import serving


def test_it_lists_the_cores_definition(server):
    listed = server.tools()["recall"]

    assert listed.description == tool.DESCRIPTION
    assert listed.input_schema["properties"] == tool.schema()["properties"]
    assert "offset" in server.error("recall", id="c" + "0" * 18, offset=3)


def test_a_client_that_names_no_session_searches_the_copy_that_it_asked_for(tmp_path):
    script = session(Reply("Look.", read("a.py", lines("a"), image=png())))
    (tmp_path / "run.json").write_text(json.dumps(anthropic(script)))
    archive = Archive(tmp_path / ".local/state/ctxjev/archive")

    with serving(tmp_path, tmp_path) as server:
        assert "no log" in server.error("recall", query="a_item_30")
        server.reply("compact_transcript", path="run.json", keep=0)
        found = server.reply("recall", query="a_item_30")["text"]
        (image,) = cut_ids_in(str(list(archive.folder.glob("*.png"))))
        content = server.result("recall", id=image).content

    scope = tool.scope_of(json.loads((tmp_path / "run.compacted.json").read_bytes()))
    assert "a_item_30 = " in found
    assert found == tool.answer(archive, scope, {"query": "a_item_30"})
    assert (content[1].mime_type, content[1].data) == archive.image(image)
