"""The self-contained HTML report of `livetrack analyze`."""

import base64
from collections.abc import Iterator
from html import escape
from itertools import groupby

import cv2
import numpy as np

from livetrack.analysis.charts import Band, Line, chart
from livetrack.analysis.clip import Clip
from livetrack.analysis.components import Components

_SHADES = {"onset": "#d3f9d8", "apex": "#ffe3a3", "offset": "#d0ebff", "no face": "#ced4da"}
_MAX_THUMBNAILS = 10
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #212529; max-width: 1000px; margin: 2em auto }
svg { max-width: 100%; height: auto } h1 { overflow-wrap: anywhere } h2 { margin: 1.4em 0 .2em }
figure { display: inline-block; margin: 0 4px 6px 0; text-align: center; font-size: 12px }
img { display: block; width: 96px; border-radius: 4px }
.key { padding: 1px 8px; border-radius: 4px }
"""


def report(clip: Clip, regions: dict[str, Components], method: str) -> str:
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
<title>{escape(clip.name)}: livetrack analysis</title><style>{_STYLE}</style>
<h1>{escape(clip.name)}</h1>
<p>{len(clip.t)} frames in {clip.t[-1] - clip.t[0]:.1f} s, {len(clip.seen)} with a face.
Aligned from {start}; components by {method}. Each chart has the slowest active component first.
0 is the neutral face, and a unit is about 1% of the distance between the eye corners, or of the
size of an object that is not a face.</p>
<p>{keys}</p>
{"".join(_section(clip, name, components) for name, components in regions.items())}
<h2>Basis images</h2><p>The joint fit's mean texture and its strongest components.</p>
{"".join(images)}
<h2>Cost by iteration</h2>
<p>‖X &minus; UV‖² + λ tr(V L Vᵀ), from {costs.y[0]:.4g} to {costs.y[-1]:.4g}.</p>
{chart([costs], "iteration", "cost", size=(500, 220))}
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
    runs = list(_runs(phases_over_all_frames(clip, components, "no face")))
    ends = np.append(clip.t[1:], clip.t[-1])
    bands = [
        Band(clip.t[a], ends[b - 1], _SHADES[phase]) for phase, a, b in runs if phase in _SHADES
    ]
    sizes = np.linalg.norm(values, axis=0)
    apexes = [a + int(sizes[a:b].argmax()) for phase, a, b in runs if phase == "apex"]
    shown = sorted(sorted(apexes, key=lambda frame: -sizes[frame])[:_MAX_THUMBNAILS])
    thumbnails = [
        _figure(clip.crops[np.searchsorted(clip.seen, n)], f"{clip.t[n]:.2f} s") for n in shown
    ]
    images = [
        _figure(_texture(clip, image), f"{name}_{k}") for k, image in enumerate(components.images)
    ]
    which = (
        f"The highest {len(shown)} of {len(apexes)} apexes"
        if len(shown) < len(apexes)
        else "Apexes"
    )
    return "".join(
        [
            f"<h2>{escape(name.capitalize())}</h2>",
            chart(lines, "seconds", "feature", bands),
            f"<div>{''.join(images)}</div>",
            f"<p>{which}:</p>{''.join(thumbnails)}" if shown else "<p>No apex.</p>",
        ]
    )


def _runs(labels: np.ndarray) -> Iterator[tuple[str, int, int]]:
    start = 0
    for label, run in groupby(labels.tolist()):
        stop = start + len(list(run))
        yield label, start, stop
        start = stop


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
