import pytest

from ctxjev_core.errors import is_too_long


@pytest.mark.parametrize(
    "text",
    [
        "prompt is too long: 213462 tokens > 200000 maximum",
        "input length and `max_tokens` exceed context limit: 198981 + 21333 > 200000",
        '{"error": {"code": "context_length_exceeded"}}',
        "Your input exceeds the context window of this model.",
        "This model's maximum context length is 128000 tokens.",
        "The input token count (1200293) exceeds the maximum number of tokens allowed (1048576).",
        "ValidationException: Input is too long for requested model.",
        "Prompt contains 40000 tokens, too large for model with 32768 maximum context length",
        "the request exceeds the available context size, try increasing it",
        "Your request exceeded model token limit: 262144",
        "This model's maximum prompt length is 131072 but the request contains 140000 tokens.",
    ],
)
def test_each_providers_wording_is_recognised(text):
    assert is_too_long(400, text)
    assert is_too_long(None, text)


def test_a_body_that_is_too_large_needs_no_wording():
    assert is_too_long(413, "")


@pytest.mark.parametrize(
    ("status", "text"),
    [
        (429, "Request too large for gpt-5.5 on tokens per min (TPM): Limit 30000"),
        (400, "Invalid 'user': string too long. Expected a string with maximum length 64"),
        (400, "max_tokens: 300000 > 64000, which is the maximum allowed number of output tokens"),
        (400, "tool_use ids were found without tool_result blocks immediately after"),
        (200, "The prompt is too long, says the log."),
        (None, "context deadline exceeded"),
    ],
)
def test_other_errors_are_not(status, text):
    assert not is_too_long(status, text)
