import runpy
from pathlib import Path

import pytest

from tests.frameworks.model import ANSWER

EXAMPLES = Path(__file__).parents[2] / "examples/frameworks"


@pytest.mark.parametrize(
    "name",
    [
        "anthropic",
        "google_adk",
        "langchain",
        "mini_swe_agent",
        "openai_agents",
        "pydantic_ai",
        "strands",
    ],
)
def test_the_example_runs_its_loop(name, model, monkeypatch, capsys):
    monkeypatch.syspath_prepend(EXAMPLES)

    runpy.run_path(str(EXAMPLES / f"with_{name}.py"))

    printed = capsys.readouterr().out
    assert printed.startswith("compacted ")
    assert printed.endswith(f"{ANSWER}\n")
    model.assert_sound_loop(recalls=name != "mini_swe_agent")
