import importlib
import sys

import pytest

from ctxjev_core import CtxjevError


@pytest.mark.parametrize(
    ("adapter", "framework"),
    [
        ("anthropic", "anthropic"),
        ("google_adk", "google.adk"),
        ("strands", "strands"),
        ("langchain", "langchain"),
        ("litellm", "litellm"),
        ("openai_agents", "agents"),
        ("pydantic_ai", "pydantic_ai"),
    ],
)
def test_an_adapter_without_its_framework_names_the_extra(adapter, framework, monkeypatch):
    monkeypatch.setitem(sys.modules, framework, None)

    with pytest.raises(ImportError) as raised:
        importlib.import_module(f"ctxjev_core.adapters.{adapter}")

    assert isinstance(raised.value, CtxjevError)
    assert f"ctxjev-core[{adapter.replace('_', '-')}]" in str(raised.value)
