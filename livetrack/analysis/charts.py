"""Line charts as SVG text, so that a report needs no script and no other file."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple

import numpy as np

COLOURS = ("#0b63b6", "#d9480f", "#2b8a3e", "#862e9c")
_LEFT, _RIGHT, _TOP, _BOTTOM = 58, 14, 26, 40


class Line(NamedTuple):
    label: str
    x: np.ndarray
    y: np.ndarray  # NaN leaves a gap


class Band(NamedTuple):
    start: float
    end: float
    colour: str


def chart(
    lines: Sequence[Line],
    x_label: str,
    y_label: str,
    bands: Iterable[Band] = (),
    size: tuple[int, int] = (1000, 240),
) -> str:
    width, height = size
    x_limits = _limits(np.concatenate([line.x for line in lines]), 0)
    y_limits = _limits(np.concatenate([line.y for line in lines]), 0.05)
    floor = height - _BOTTOM

    def across(x: np.ndarray | float) -> np.ndarray:
        return np.asarray(np.interp(x, x_limits, (_LEFT, width - _RIGHT)))

    def down(y: np.ndarray | float) -> np.ndarray:
        return np.asarray(np.interp(y, y_limits, (floor, _TOP)))

    parts = [f'<rect width="{width}" height="{height}" fill="white"/>']
    for start, end, colour in bands:
        x0, x1 = across(np.array([start, end]))
        parts.append(f'<path d="M{x0:.1f} {_TOP}H{x1:.1f}V{floor}H{x0:.1f}z" fill="{colour}"/>')
    for tick in _ticks(*y_limits):
        parts.append(f'<path d="M{_LEFT} {down(tick):.1f}H{width - _RIGHT}" stroke="#0002"/>')
        parts.append(_text(f"{tick:g}", _LEFT - 6, float(down(tick)) + 4, 'text-anchor="end"'))
    parts += [_text(f"{tick:g}", float(across(tick)), floor + 15) for tick in _ticks(*x_limits)]
    parts.append(_text(x_label, (_LEFT + width) / 2, height - 6))
    parts.append(
        _text(y_label, -(floor + _TOP) / 2, 13, 'text-anchor="middle" transform="rotate(-90)"')
    )
    for number, line in reversed(list(enumerate(lines))):
        colour, outline = COLOURS[number], _outline(across(line.x), down(line.y))
        stroke = f'stroke="{colour}" stroke-width="{1.1 if number else 2}"'
        parts.append(f'<path d="{outline}" fill="none" {stroke}/>')
        x = _LEFT + number * (width - _LEFT) / max(len(lines), 3)
        parts.append(_text(line.label, x, 16, f'fill="{colour}"'))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12">'
        f"{''.join(parts)}</svg>"
    )


def _text(text: str, x: float, y: float, style: str = 'text-anchor="middle"') -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(text)}</text>'


def _limits(values: np.ndarray, margin: float) -> tuple[float, float]:
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    room = margin * (high - low) + 1e-3
    return low - room, high + room


def _ticks(low: float, high: float) -> list[float]:
    power = 10 ** np.floor(np.log10((high - low) / 7))
    step = next(
        power * multiple for multiple in (1, 2, 5, 10) if (high - low) / (power * multiple) <= 7
    )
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
