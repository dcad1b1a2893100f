"""An agent of Google's ADK. Needs `ctxjev-core[google-adk]` and GOOGLE_API_KEY."""

import asyncio

from google.adk import Agent
from google.adk.apps import App
from google.adk.runners import InMemoryRunner
from survey import TASK, read_module, report

from ctxjev_core import Compactor
from ctxjev_core.adapters.google_adk import CompactionPlugin

app = App(
    name="survey",
    root_agent=Agent(name="reader", tools=[read_module]),
    plugins=[CompactionPlugin(Compactor(trigger_tokens=20_000, on_compaction=report))],
)
events = asyncio.run(InMemoryRunner(app=app).run_debug(TASK, quiet=True))
print(events[-1].content.parts[-1].text)
