"""The plots of retention, as SVG that reads on a light or a dark page."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from benchmarks.saved import load
from scripts.docs.replays import LONG_MEASURES, MEASURES

LEFT, TOP, WIDTH, HEIGHT, GUTTER = 45, 35, 225, 200, 60
GREY = "#7d8590"

Point = tuple[float, float]


class Style(NamedTuple):
    label: str
    colour: str
    width: float = 1.5


OURS, TRUNCATION = Style("ctxjev", "#1a7fe0", 3), Style("truncation", "#d9822b")
STYLES = {
    "reuse": OURS,
    "truncation": TRUNCATION,
    "newest calls": Style("newest calls", "#2f9e6e"),
    "cleared results": Style("results blanked", "#b067c9"),
    "head and tail": Style("both ends", "#d6566a"),
    "random calls": Style("random calls", "#8a8f98"),
}


class Axis(NamedTuple):
    title: str
    ticks: Mapping[float, str]


Curves = Mapping[Style, Sequence[Any]]
"""For each tick of the axis, an estimate or `None`."""


def text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}">{words}</text>'


def path(points: Sequence[Point]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)


def line(points: Sequence[Point], colour: str, width: float) -> str:
    stroke = f'stroke="{colour}" stroke-width="{width}"'
    return f'<polyline points="{path(points)}" fill="none" {stroke}/>'


def panel(left: int, measure: str, axis: Axis, curves: Curves, bands: bool) -> Iterator[str]:
    least, most = min(axis.ticks), max(axis.ticks)

    def point(tick: float, share: float) -> Point:
        return left + WIDTH * (tick - least) / (most - least), TOP + HEIGHT * (1 - share)

    def points(estimates: Sequence[Any], key: str) -> list[Point]:
        pairs = zip(axis.ticks, estimates, strict=False)
        return [point(tick, found[key]) for tick, found in pairs if found]

    yield text(left + WIDTH / 2, TOP - 15, f"{measure.capitalize()} kept")
    for share in (0, 0.25, 0.5, 0.75, 1):
        yield line([point(least, share), point(most, share)], GREY, 0.3)
        yield text(left - 6, point(least, share)[1] + 4, f"{share:.0%}", "end")
    for tick, label in axis.ticks.items():
        yield text(point(tick, 0)[0], TOP + HEIGHT + 18, label)
    yield text(left + WIDTH / 2, TOP + HEIGHT + 36, axis.title)
    for style, estimates in reversed(list(curves.items())):
        if bands:
            outline = path([*points(estimates, "low"), *reversed(points(estimates, "high"))])
            yield f'<polygon points="{outline}" fill="{style.colour}" fill-opacity="0.13"/>'
        yield line(points(estimates, "mean"), style.colour, style.width)


def figure(axis: Axis, panels: Mapping[str, Curves], *, bands: bool = False) -> str:
    shapes: list[str] = []
    for place, (measure, curves) in enumerate(panels.items()):
        shapes += panel(LEFT + place * (WIDTH + GUTTER), measure, axis, curves, bands)
    y = TOP + HEIGHT + 62
    for place, (label, colour, width) in enumerate(curves):
        x = LEFT + place * 136
        shapes += [line([(x, y), (x + 20, y)], colour, width), text(x + 25, y + 4, label, "start")]
    if bands:
        shapes.append(text(LEFT + len(curves) * 136, y + 4, "shaded: 95% intervals", "start"))
    opening = (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 865 315" width="865" '
        f'font-family="sans-serif" font-size="12" fill="{GREY}">'
    )
    return "\n".join([opening, *shapes, "</svg>\n"])


def retention() -> str:
    rows = load("retention")
    ticks = {row["keep"]: f"{row['keep']:.0%}" for row in rows}
    panels = {
        measure: {s: [row["pruners"][name][measure] for row in rows] for name, s in STYLES.items()}
        for measure in MEASURES
    }
    return figure(Axis("share of older tool traffic kept", ticks), panels)


def long_sessions() -> str:
    ours, theirs = (pruner["periods"] for pruner in load("long_sessions")["pruners"])
    labels = (f"{p['first']}–{p['last']}" if p["last"] else f"{p['first']}+" for p in ours)
    panels = {
        measure: {OURS: [p[measure] for p in ours], TRUNCATION: [p[measure] for p in theirs]}
        for measure in LONG_MEASURES
    }
    return figure(Axis("compaction number", dict(enumerate(labels))), panels, bands=True)


PLOTS = {"retention.svg": retention, "long-sessions.svg": long_sessions}
