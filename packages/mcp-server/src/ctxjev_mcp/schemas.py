"""What the tools take and what they give. On the wire, keys are camelCase."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field
from pydantic.alias_generators import to_camel

from ctxjev_core import SCORER_NAMES, PruningPolicy

_DEFAULTS = PruningPolicy()


def _known_scorer(name: str) -> str:
    if name not in SCORER_NAMES:
        raise ValueError(f"must be one of {', '.join(SCORER_NAMES)}")
    return name


Action = Literal["keep", "summarize", "drop"]
Role = Literal["user", "assistant", "tool"]
Share = Annotated[float, Field(ge=0, le=1)]
Goal = Annotated[str, Field(min_length=1, max_length=2_000, description="What the work is for.")]
FilePath = Annotated[
    Annotated[str, Field(min_length=1, max_length=4_096)] | None,
    Field(description="A file, or a session's id. By default, this project's latest session."),
]
ScorerName = Annotated[
    str,
    AfterValidator(_known_scorer),
    Field(
        description="Only jev uses the network: it sends masked excerpts to TypeSafe.",
        json_schema_extra={"enum": list(SCORER_NAMES)},
    ),
]


def encodable(text: str) -> str:
    """A transcript can hold half a surrogate pair, which UTF-8 cannot."""
    return text.encode("utf-8", "backslashreplace").decode()


FileText = Annotated[str, BeforeValidator(encodable)]


class Arguments(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, extra="forbid", strict=True, allow_inf_nan=False
    )


class EntryArgument(Arguments):
    model_config = ConfigDict(extra="ignore")

    id: str = Field(min_length=1, max_length=256, description="Unique in the list.")
    role: Role
    tool_name: str | None = Field(None, max_length=256)
    content: str = Field(max_length=4_000, description="The text, or an excerpt of it.")
    timestamp: float = Field(description="Any number that grows with time.")
    source_tokens: int | None = Field(None, ge=0, description="The size of the whole text.")


class ScoreArguments(Arguments):
    goal: Goal
    entries: list[EntryArgument] = Field(max_length=500)
    scorer: ScorerName = "local"
    recency_weight: Share = _DEFAULTS.recency_weight


class PruneArguments(ScoreArguments):
    drop_below: Share = _DEFAULTS.drop_below
    summarize_below: Share = _DEFAULTS.summarize_below


class AnalyzeArguments(Arguments):
    path: FilePath = None
    goal: Goal | None = None
    scorer: ScorerName = "local"
    limit: int = Field(20, ge=0, le=200, description="How many entries to list, largest first.")
    offset: int = Field(0, ge=0, description="How many of the largest entries to skip.")


class CompactArguments(Arguments):
    path: FilePath = None
    goal: Goal | None = None
    scorer: ScorerName = "reuse"
    target_tokens: int | None = Field(None, ge=0, description="The size to fit.")
    keep: Share | None = Field(None, description="Or the share of older tool traffic to keep: 0.2.")
    fold: bool = Field(False, description="Archive old conversation too, where it takes the room.")


class Reply(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True, from_attributes=True)


class Usage(Reply):
    """What Jev reported; zero when nothing was sent."""

    input_tokens: int
    output_tokens: int


class Scored(Reply):
    entry_id: str
    relevance: float
    recency: float
    combined_score: float
    tied: bool = Field(False, description="Every entry matched equally, so position decided.")


class Decision(Scored):
    action: Action


class Savings(Reply):
    """A count of verdicts."""

    total_entries: int
    kept_entries: int
    dropped_entries: int
    summarized_entries: int
    total_tokens: int
    dropped_tokens: int
    summarizable_tokens: int


class ScoreReply(Reply):
    scored: list[Scored]
    usage: Usage
    notices: list[FileText] = []


class PruneReply(Reply):
    decisions: list[Decision]
    savings: Savings
    usage: Usage
    notices: list[FileText] = []


class EntryRow(Reply):
    id: FileText
    role: Role
    tool_name: FileText | None = None
    action: Action
    score: float
    tokens: int
    excerpt: FileText


class FileReply(Reply):
    path: FileText
    format: str
    scorer: str
    usage: Usage
    notices: list[FileText] = []


class AnalyzeReply(FileReply):
    savings: Savings
    entries: list[EntryRow]


class CompactReply(FileReply):
    out: FileText | None = Field(None, description="The copy; absent if there was nothing to cut.")
    resume: FileText | None = Field(None, description="The command that continues from the copy.")
    tokens_before: int
    tokens_after: int
    target_tokens: int
    over_budget: bool
    cuts: int = Field(description="How many pieces were archived for recall.")


class RecallReply(Reply):
    text: FileText
