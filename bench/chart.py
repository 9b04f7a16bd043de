"""An SVG chart of speed-ups: a row per family and a dot per size, on a log scale."""

import math
from collections.abc import Iterator
from html import escape

LEFT, TOP, PLOT_WIDTH, ROW_HEIGHT = 140, 64, 580, 20


def speed_up_chart(ratios: dict[str, dict[int, float]]) -> str:
    width, height = LEFT + PLOT_WIDTH + 30, TOP + ROW_HEIGHT * len(ratios) + 24
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        'font-family="sans-serif" font-size="12" fill="#222">\n'
        f'<rect width="{width}" height="{height}" fill="white"/>\n'
        + "\n".join(marks(ratios, height))
        + "\n</svg>\n"
    )


def marks(ratios: dict[str, dict[int, float]], height: int) -> Iterator[str]:
    sizes = sorted({size for row in ratios.values() for size in row})
    powers = [math.log2(r) for row in ratios.values() for r in row.values() if not math.isnan(r)]
    low, high = math.floor(min([0, *powers])), math.ceil(max([1, *powers]))

    def x_of(ratio: float) -> float:
        return round(LEFT + PLOT_WIDTH * (math.log2(ratio) - low) / (high - low), 1)

    def dot(x: float, y: float, size: int) -> str:
        lightness = 85 - 65 * (sizes.index(size) + 1) // len(sizes)
        return f'<circle cx="{x}" cy="{y}" r="5" fill="hsl(215,75%,{lightness}%)" stroke="white"/>'

    yield f'<text x="{LEFT}" y="20" font-size="14">Speed-up over the fastest correct peer</text>'
    for place, size in enumerate(sizes):
        yield dot(LEFT + 5 + 80 * place, 38, size)
        yield f'<text x="{LEFT + 14 + 80 * place}" y="42">n = {size}</text>'
    for power in range(low, high + 1):
        x, shade = x_of(2.0**power), "#ddd" if power else "#222"
        yield f'<path d="M{x} {TOP - 10}V{height - 30}" stroke="{shade}"/>'
        yield f'<text x="{x}" y="{height - 14}" text-anchor="middle">{2.0**power:g}x</text>'
    for place, (name, row) in enumerate(ratios.items()):
        y = TOP + ROW_HEIGHT * place
        yield f'<text x="{LEFT - 12}" y="{y + 4}" text-anchor="end">{escape(name)}</text>'
        yield f'<path d="M{LEFT} {y}h{PLOT_WIDTH}" stroke="#f0f0f0"/>'
        yield from (dot(x_of(r), y, size) for size, r in row.items() if not math.isnan(r))
