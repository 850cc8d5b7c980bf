"""The self-contained HTML report of `livetrack analyze`."""

import base64
from html import escape

import cv2
import numpy as np

from livetrack.analysis.charts import COLOURS, MARGINS, WIDTH, Band, Line, chart
from livetrack.analysis.clip import Clip
from livetrack.analysis.components import Components
from livetrack.analysis.episodes import Episode, episodes, runs

_SHADES = {"onset": "#d3f9d8", "apex": "#ffe3a3", "offset": "#d0ebff", "no face": "#ced4da"}
_MAX_THUMBNAILS = 10
_PIXELS_A_SECOND = 20  # at least, so that a phone scrolls a long chart and does not crush it
_PHONE_WIDTH = 320  # pixels that a phone leaves for a plot
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #212529; max-width: 1000px; margin: 2em auto;
  padding: 0 12px }
h1 { overflow-wrap: anywhere } h2 { margin: 1.4em 0 .2em }
.plot { overflow-x: auto } .chart { display: block }
.hint { margin: 0; font-size: 13px } @media (min-width: 480px) { .hint { display: none } }
figure { display: inline-block; margin: 0 4px 6px 0; text-align: center; font-size: 13px }
img { display: block; width: min(96px, 21vw); border-radius: 4px }
.key { display: inline-block; padding: 1px 8px; border-radius: 4px }
.legend { display: flex; flex-wrap: wrap; gap: 0 1.2em; margin: 0; font-size: 14px }
.times { max-height: 21em; overflow: auto; margin: 1em 0; width: fit-content; max-width: 100% }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th { position: sticky; top: 0 }
th, td { padding: 2px min(1.2em, 2.2vw); text-align: right; border-bottom: 1px solid #dee2e6 }
"""


def report(clip: Clip, regions: dict[str, Components], method: str) -> str:
    title = escape(clip.name) + (f", face {clip.face}" if clip.face else "")
    start = "boxes" if clip.from_boxes else "the tracker's landmarks"
    inside = clip.mask.ravel()
    basis = np.zeros((min(9, len(clip.fit.arca.V)), len(inside)))
    basis[:, inside] = clip.fit.arca.U.T[: len(basis)]
    images = [_figure(_texture(clip, clip.fit.textures.mean(axis=0)), "mean")]
    images += [_figure(_texture(clip, image), f"u{k}") for k, image in enumerate(basis, start=1)]
    costs = Line("", np.arange(len(clip.fit.costs)), clip.fit.costs)
    keys = " ".join(
        f'<span class="key" style="background:{c}">{name}</span>' for name, c in _SHADES.items()
    )
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>{title}: livetrack analysis</title><style>{_STYLE}</style>
<h1>{title}</h1>
<p>{len(clip.t)} frames in {clip.t[-1] - clip.t[0]:.1f} s, {len(clip.seen)} with a face.
Aligned from {start}; components by {method}. In each chart, the components that move most come
first, in order of slowness: a smaller value is slower.
0 is the neutral face, and a unit is about 1% of the distance between the eye corners, or of the
size of an object that is not a face.</p>
<p>{keys}</p>
<p>The tables give the second at which each expression enters each phase, and its peak, which is
the norm of all four lines. An onset counts from when the feature passes a threshold.
A dash is a phase that was not seen.</p>
{"".join(_section(clip, name, components) for name, components in regions.items())}
<h2>Basis images</h2><p>The joint fit's mean texture and its strongest components.</p>
{"".join(images)}
<h2>Cost by iteration</h2>
<p>‖X &minus; UV‖² + λ tr(V L Vᵀ), from {costs.y[0]:.4g} to {costs.y[-1]:.4g}.</p>
{_plot(chart([costs], "iteration", "cost"))}
</html>
"""


def over_all_frames(clip: Clip, values: np.ndarray) -> np.ndarray:
    """Rows for the frames with a face, spread over all the frames, with NaN in the gaps."""
    spread = np.full((len(clip.t), *values.shape[1:]), np.nan, np.float32)
    spread[clip.seen] = values
    return spread


def phases_over_all_frames(clip: Clip, components: Components, gap: str) -> np.ndarray:
    phases = np.full(len(clip.t), gap, "U7")
    phases[clip.seen] = components.phases
    return phases


def _section(clip: Clip, name: str, components: Components) -> str:
    values = over_all_frames(clip, components.values.T).T
    lines = [
        Line(f"{name}_{k}: slowness {slowness:.3f}", clip.t, values[k])
        for k, slowness in enumerate(components.slowness)
    ]
    phases = phases_over_all_frames(clip, components, "no face")
    stretches = list(runs(phases))
    ends = np.append(clip.t[1:], clip.t[-1])
    bands = [
        Band(clip.t[a], ends[b - 1], _SHADES[phase])
        for phase, a, b in stretches
        if phase in _SHADES
    ]
    sizes = np.linalg.norm(values, axis=0)
    apexes = [a + int(sizes[a:b].argmax()) for phase, a, b in stretches if phase == "apex"]
    shown = sorted(sorted(apexes, key=lambda frame: -sizes[frame])[:_MAX_THUMBNAILS])
    thumbnails = [
        _figure(clip.crops[np.searchsorted(clip.seen, n)], f"{clip.t[n]:.2f} s") for n in shown
    ]
    images = [
        _figure(_texture(clip, image), f"{name}_{k}") for k, image in enumerate(components.images)
    ]
    which = (
        f"The peaks of the highest {len(shown)} of {len(apexes)} apexes"
        if len(shown) < len(apexes)
        else "The peak of each apex"
    )
    legend = "".join(
        f'<span style="color:{colour}">━ {escape(line.label)}</span>'
        for line, colour in zip(lines, COLOURS, strict=True)
    )
    room = min(round(_PIXELS_A_SECOND * (clip.t[-1] - clip.t[0])), WIDTH)
    return "".join(
        [
            f"<h2>{escape(name.capitalize())}</h2>",
            f'<p class="legend">{legend}</p>',
            _plot(chart(lines, "seconds", "feature", bands, max(7, room // 50)), room),
            _times(clip, episodes(phases), sizes),
            f"<div>{''.join(images)}</div>",
            f"<p>{which}:</p>{''.join(thumbnails)}" if shown else "<p>No apex.</p>",
        ]
    )


def _plot(svg: str, least_width: int = 0) -> str:
    style = f"padding:{' '.join(f'{side}px' for side in MARGINS)};min-width:{least_width}px"
    hint = '<p class="hint">Swipe the chart for later times.</p>' * (least_width > _PHONE_WIDTH)
    return f'<div class="plot" tabindex="0"><div style="{style}">{svg}</div></div>{hint}'


def _times(clip: Clip, found: list[Episode], sizes: np.ndarray) -> str:
    titles = "".join(
        f'<th style="background:{_SHADES.get(title, "white")}">{title}</th>'
        for title in ("onset", "apex", "offset", "end", "peak")
    )
    rows = ""
    for episode in found:
        cells = ["&ndash;" if n is None else f"{clip.t[n]:.2f} s" for n in episode[:4]]
        cells.append(f"{sizes[episode.onset : episode.stop].max():.1f}")
        rows += f"<tr><td>{'</td><td>'.join(cells)}</td></tr>"
    count = f"<caption>{len(found)} expression{'s' * (len(found) > 1)}</caption>"
    table = f"<table>{count}<thead><tr>{titles}</tr></thead><tbody>{rows}</tbody></table>"
    return f'<div class="times" tabindex="0">{table}</div>' if found else ""


def _texture(clip: Clip, texture: np.ndarray) -> np.ndarray:
    grid = np.where(clip.mask, texture.reshape(clip.mask.shape), 0).astype(np.float32)
    grid *= 127 / (np.quantile(np.abs(grid), 0.995) + 1e-12)
    return cv2.resize(
        np.clip(128 + grid, 0, 255).astype(np.uint8), (96, 96), interpolation=cv2.INTER_CUBIC
    )


def _figure(picture: np.ndarray, caption: str) -> str:
    caption = escape(caption)
    data = base64.b64encode(cv2.imencode(".png", picture)[1].tobytes()).decode()
    return f'<figure><img alt="{caption}" src="data:image/png;base64,{data}">{caption}</figure>'
