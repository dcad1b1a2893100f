// Written by scripts/build_zipapp.py.
export const RECALL = {
  "description": "Get back, exactly, what compaction removed from this conversation. Give the id from a [ctxjev: ...] note, or a query to search all that was removed. Use this rather than guessing, or running a tool again.",
  "inputSchema": {
    "type": "object",
    "properties": {
      "id": {
        "type": "string",
        "description": "The id in a note: c and 18 digits."
      },
      "query": {
        "type": "string",
        "description": "With no id: a name, a path, a line or some words."
      },
      "grep": {
        "type": "string",
        "description": "With an id: only the lines that hold this text."
      },
      "lines": {
        "type": "string",
        "description": "With an id: only this range, such as 10:40."
      },
      "page": {
        "type": "integer",
        "description": "Which page of a long answer, from 1."
      }
    }
  }
}
