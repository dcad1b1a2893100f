"""A conversation that belongs to no format yet."""

import base64
import struct
from dataclasses import dataclass, replace
from itertools import count
from typing import NamedTuple

CACHE = {"cache_control": {"type": "ephemeral"}}


@dataclass
class Tool:
    """A call with its result. String `arguments` make a free-form call where the format has one."""

    name: str
    arguments: dict | str
    output: str
    id: str | None = None
    failed: bool = False
    image: bytes | None = None
    as_blocks: bool = False
    cached: bool = False


class Reply:
    """One model response: text, parallel calls, or both. `searches` adds a server-side tool."""

    def __init__(self, *parts, thinking=None, searches=False):
        self.text = "".join(part for part in parts if isinstance(part, str))
        self.tools = [part for part in parts if isinstance(part, Tool)]
        self.thinking, self.searches = thinking, searches

    def __repr__(self):
        parts = ", ".join(map(repr, [self.text, *self.tools]))
        return f"Reply({parts}, thinking={self.thinking!r}, searches={self.searches})"


class System(NamedTuple):
    text: str


def lines(topic, size=60):
    """Bulky text whose every line is unique to the topic."""
    return "\n".join(f"{topic}_item_{n} = compute_{topic}({n}, limit={n * 7})" for n in range(size))


def png(width=600, height=400):
    """Enough of a PNG to give its size."""
    return b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">II", width, height) + bytes(range(256))


def read(path, text, **options):
    return Tool("Read", {"file_path": path}, text, **options)


def write(path, text, **options):
    return Tool("Write", {"file_path": path, "content": text}, f"Wrote {path}", **options)


def edit(path, old, new, **options):
    arguments = {"file_path": path, "old_string": old, "new_string": new}
    return Tool("Edit", arguments, f"Updated {path}", **options)


def bash(command, output, **options):
    return Tool("Bash", {"command": command}, output, **options)


def filler(rounds, topic="filler", size=60):
    """Rounds that each read a file which nothing refers to again."""
    names = (f"{topic}{number}" for number in range(rounds))
    return [Reply(read(f"lib/{name}.py", lines(name, size))) for name in names]


def numbered(script):
    numbers = count()
    for index, turn in enumerate(script):
        tools = turn.tools if isinstance(turn, Reply) else []
        numbered = zip(tools, numbers, strict=False)
        yield index, turn, [replace(tool, id=tool.id or f"call_{n}") for tool, n in numbered]


def encoded(image):
    return base64.b64encode(image).decode()


def result_parts(tool, text_type, image_part):
    if not (tool.image or tool.as_blocks):
        return tool.output
    texts = [{"type": text_type, "text": tool.output}] if tool.output else []
    return texts + ([image_part(encoded(tool.image))] if tool.image else [])


def session(*turns, later=8):
    """A script in which `turns` are old: a request comes before them, and other work after."""
    return ["Fix the build.", *turns, *filler(later), Reply("Done.")]


def arguments_object(tool):
    """For formats that have no free-form calls."""
    return {"input": tool.arguments} if isinstance(tool.arguments, str) else tool.arguments
