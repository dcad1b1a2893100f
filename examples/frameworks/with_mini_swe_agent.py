"""mini-swe-agent with actions in plain text. Needs `mini-swe-agent` and OPENAI_API_KEY."""

from minisweagent.agents.default import DefaultAgent
from minisweagent.config import get_config_from_spec
from minisweagent.environments.local import LocalEnvironment
from minisweagent.models.litellm_textbased_model import LitellmTextbasedModel
from survey import LIBRARY, TASK, report

from ctxjev_core import Compactor

compactor = Compactor(trigger_tokens=20_000, recallable=False, on_compaction=report)


class CompactingModel(LitellmTextbasedModel):
    def query(self, messages: list[dict], **options: object) -> dict:
        return super().query(compactor.apply(messages), **options)


config = get_config_from_spec("mini_textbased")
model = CompactingModel(**config["model"], model_name="openai/gpt-4.1")
agent = DefaultAgent(model, LocalEnvironment(cwd=str(LIBRARY)), **config["agent"])
print(agent.run(TASK)["submission"], end="")
