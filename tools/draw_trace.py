"""Draws some milliseconds of a trace, for docs/profiling.md: draw_trace.py TRACE FROM TO > SVG."""

import sys
from html import escape
from pathlib import Path

from trace_reader import Slice, Trace

WIDTH, MARGIN, ROW = 960, 90, 18
COLORS = {
    "entropy": "#e8956b",
    "dct": "#7fb3d5",
    "color": "#8fc98f",
    "resize": "#c9a0dc",
    "read": "#f0d264",
    "write": "#f0d264",
}


def depth(piece: Slice) -> int:
    return 0 if piece.parent is None else 1 + depth(piece.parent)


def draw(trace: Trace, first: float, last: float) -> str:
    origin = trace.slices[0].start

    def x_of(time: int) -> float:
        share = ((time - origin) / 1e6 - first) / (last - first)
        return MARGIN + min(max(share, 0), 1) * (WIDTH - MARGIN)

    shown = [
        each
        for each in trace.slices
        if each.category != "job" and x_of(each.start) < x_of(each.start + each.duration)
    ]
    parts, top = (
        [
            f'<text x="{MARGIN}" y="13">{first:g} ms</text>',
            f'<text x="{WIDTH - 50}" y="13">{last:g} ms</text>',
        ],
        ROW,
    )
    for track in sorted({each.track for each in shown}):
        own = [each for each in shown if each.track == track]
        parts.append(f'<text x="2" y="{top + 13}">{escape(track)}</text>')
        for each in own:
            left, right = x_of(each.start), x_of(each.start + each.duration)
            y, name = top + depth(each) * ROW, Path(each.name).name
            parts.append(
                f'<rect x="{left:.1f}" y="{y}" width="{right - left:.1f}" height="{ROW - 1}" '
                f'fill="{COLORS.get(each.name, "#ccc")}" stroke="#fff" stroke-width=".5"/>'
            )
            if (letters := int((right - left) / 6.5)) >= min(len(name), 6):
                parts.append(
                    f'<text x="{left + 2:.1f}" y="{y + 13}">{escape(name[:letters])}</text>'
                )
        top += (max(map(depth, own)) + 1) * ROW + 6
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {top}" '
        f'font-family="monospace" font-size="10.5">'
        f'<rect width="100%" height="100%" fill="#fff"/>{"".join(parts)}</svg>'
    )


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    print(draw(Trace(sys.argv[1]), float(sys.argv[2]), float(sys.argv[3])))
