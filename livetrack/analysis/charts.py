"""Line charts as SVG text, so that a report needs no script and no other file."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

COLOURS = ("#0b63b6", "#d9480f", "#2b8a3e", "#862e9c")
WIDTH, HEIGHT = 920, 190  # of the plot, in pixels, where there is room


class Margins(NamedTuple):
    top: int = 26
    right: int = 16
    bottom: int = 44
    left: int = 44


MARGINS = Margins()


class Line(NamedTuple):
    label: str
    x: np.ndarray
    y: np.ndarray  # NaN leaves a gap


class Band(NamedTuple):
    start: float
    end: float
    colour: str


def chart(
    lines: Sequence[Line], x_label: str, y_label: str, bands: Iterable[Band] = (), x_ticks: int = 7
) -> str:
    """The plot fills the width that it is given, while its text and lines keep their size.

    The labels lie outside it, in `MARGINS`.
    """
    x_limits = _limits(np.concatenate([line.x for line in lines]), 0)
    y_limits = _limits(np.concatenate([line.y for line in lines]), 0.05)

    def across(x: ArrayLike) -> np.ndarray:
        return np.asarray(np.interp(np.asarray(x), x_limits, (0, WIDTH)))

    def down(y: ArrayLike) -> np.ndarray:
        return np.asarray(np.interp(np.asarray(y), y_limits, (HEIGHT, 0)))

    xs, ys = _ticks(*x_limits, x_ticks), _ticks(*y_limits, 7)
    marks = []
    for start, end, colour in bands:
        x0, x1 = across([start, end])
        marks.append(f'<path d="M{x0:.2f} 0H{x1:.2f}V{HEIGHT}H{x0:.2f}z" fill="{colour}"/>')
    grid = [f"M0 {y:.1f}H{WIDTH}" for y in down(ys)] + [f"M{x:.1f} 0V{HEIGHT}" for x in across(xs)]
    marks.append(_stroke("".join(grid), "#dee2e6", 1))
    ticks = "".join(f"M{x:.1f} {HEIGHT}v6" for x in across(xs))
    marks.append(_stroke(f"M0 0V{HEIGHT}H{WIDTH}{ticks}", "#495057", 1))
    for number, line in reversed(list(enumerate(lines))):
        outline = _outline(across(line.x), down(line.y))
        marks.append(_stroke(outline, COLOURS[number], 1.1 if number else 2))
    labels = [_text(f"{y:g}", -6, f"{down(y) + 4:.1f}", 'text-anchor="end"') for y in ys]
    labels += [_text(f"{x:g}", f"{across(x) / WIDTH:.2%}", HEIGHT + 20) for x in xs]
    labels.append(_text(x_label, 0, HEIGHT + 38, ""))
    labels.append(_text(y_label, -MARGINS.left + 4, -10, ""))
    return (
        f'<svg class="chart" width="100%" height="{HEIGHT}" overflow="visible" font-size="13" '
        f'role="img" aria-label="{escape(f"{y_label} against {x_label}")}">'
        f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" preserveAspectRatio="none" overflow="visible">'
        f"{''.join(marks)}</svg>{''.join(labels)}</svg>"
    )


def stacked(charts: Sequence[tuple[Sequence[Line], str, str]]) -> str:
    """An SVG file of charts, one above another, each from its lines and its axes' labels."""
    top, right, bottom, left = MARGINS
    width, pitch, parts = left + WIDTH + right, top + HEIGHT + bottom, []
    for row, (lines, x_label, y_label) in enumerate(charts):
        legend = "".join(
            _text(line.label, f"{0.1 + 0.45 * number:.0%}", -10, f'fill="{COLOURS[number]}"')
            for number, line in enumerate(lines)
        )
        parts.append(
            f'<svg x="{left}" y="{top + row * pitch}" width="{WIDTH}" height="{HEIGHT}" '
            f'overflow="visible">{chart(lines, x_label, y_label)}{legend}</svg>'
        )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {pitch * len(charts)}" '
        f'font-family="sans-serif" font-size="13"><rect width="100%" height="100%" fill="white"/>'
        f"{''.join(parts)}</svg>\n"
    )


def _text(words: str, x: float | str, y: float | str, style: str = 'text-anchor="middle"') -> str:
    return f'<text x="{x}" y="{y}" {style}>{escape(words)}</text>'


def _stroke(outline: str, colour: str, width: float) -> str:
    style = f'stroke="{colour}" stroke-width="{width}" vector-effect="non-scaling-stroke"'
    return f'<path d="{outline}" fill="none" {style}/>'


def _limits(values: np.ndarray, margin: float) -> tuple[float, float]:
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    room = margin * (high - low) + 1e-3
    return low - room, high + room


def _ticks(low: float, high: float, most: int) -> list[float]:
    least_step = (high - low) / most
    power = 10 ** np.floor(np.log10(least_step))
    step = next(power * multiple for multiple in (1, 2, 5, 10) if power * multiple >= least_step)
    return (np.arange(np.ceil(low / step), high / step) * step + 0.0).round(9).tolist()


def _outline(x: np.ndarray, y: np.ndarray) -> str:
    """Path data. Of a long line, only the extremes of each pixel's column are drawn."""
    keep = np.arange(len(x))
    if len(x) > 4000:
        order = np.lexsort((y, x.astype(int)))
        order = order[np.isfinite(y[order])]
        ends = np.flatnonzero(np.diff(x[order].astype(int), append=-1))
        edges = np.flatnonzero(np.diff(np.isnan(y)))
        keep = np.unique(
            np.concatenate([order[ends], order[(ends + 1) % len(order)], edges, edges + 1])
        )
    commands, pen = [], "M"
    for across, down in zip(x[keep].tolist(), y[keep].tolist(), strict=True):
        if np.isnan(down):
            pen = "M"
        else:
            commands.append(f"{pen}{across:.1f} {down:.1f}")
            pen = "L"
    return "".join(commands)
