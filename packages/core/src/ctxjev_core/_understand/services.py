"""Whether a call of some service changes anything, where its arguments tell."""

from __future__ import annotations

import re
from typing import Any

from ctxjev_core._understand.tools import Tool, first_string, tool_named

_QUERY_KEYS = ("sql", "statement", "query", "q", "cypher")
_VERB_KEYS = ("action", "operation")
_METHOD_KEYS = ("method", "http_method", "httpMethod", "request_method", "verb")
_WRITING_METHODS = ("POST", "PUT", "PATCH", "DELETE")
_NOT_SQL = re.compile(r"(?s)'[^']*'?|--[^\n]*|/\*.*?(?:\*/|\Z)")
_SQL_READS = re.compile(r"(?i)[\s(]*(?:select|with|show|explain|describe)\b")
_SQL_WRITES = re.compile(
    r"(?i)(?:^|[;()])\s{0,40}(?:insert|update|delete|merge|upsert|replace|drop|alter|create|truncate"
    r"|grant|revoke|call|exec|execute|copy|vacuum|mutation)\b(?!\()|\binto\s"
)
# Other stores have commands in capitals, or methods, that no list could hold.
_OTHER_STATEMENT = re.compile(
    r"^\s*(?!\w*(?:GET|SCAN|RANGE)|MATCH|KEYS|INFO|DESC|FROM)[A-Z]{3,}(?:\s|$)"
    r"|\s(?:SET|DELETE|CREATE|MERGE|REMOVE)\s|\.(?:insert|update|delete|remove|drop)\w*\("
)


def service_acts(tool: Tool, arguments: dict[str, Any]) -> bool:
    """A query, a verb or an HTTP method knows better than the tool's name."""
    holders = (each for each in (arguments, *arguments.values()) if isinstance(each, dict))
    given = (first_string(holder, _METHOD_KEYS) for holder in holders)
    methods = {method[:9].upper() for method in given if method}
    if methods.intersection(_WRITING_METHODS):
        return True
    if (verb := first_string(arguments, _VERB_KEYS) or "").isidentifier():
        return not (tool_named(verb[:60]).only_reads and (tool.only_reads or not tool.names_action))
    if tool.takes_queries and (query := first_string(arguments, _QUERY_KEYS)):
        query = _NOT_SQL.sub(" ", query)
        if _SQL_WRITES.search(query):
            return True
        if _SQL_READS.match(query):
            return False
        if _OTHER_STATEMENT.search(query):
            return True
    return not (tool.only_reads or "GET" in methods)
