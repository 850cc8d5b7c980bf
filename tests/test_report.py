"""The report of `analyze`, as a browser shows it."""

import csv
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from livetrack.analysis.episodes import episodes
from tests.support import command, needs, write_video

PHASES = {".": "neutral", "/": "onset", "^": "apex", "v": "offset", " ": "no face"}
MEASURE = """() => {
  const section = [...document.querySelectorAll("h2")].findIndex(h => h.textContent == "Mouth");
  const chart = document.querySelectorAll(".chart")[section];
  const box = element => element.getBoundingClientRect();
  return {
    width: document.documentElement.scrollWidth,
    chart: [box(chart).left, box(chart).right],
    labels: [...chart.querySelectorAll("text")].map(label => ({
      text: label.textContent, tick: label.getAttribute("x").endsWith("%"), ...box(label).toJSON()
    })),
    rows: [...document.querySelectorAll("tbody")[section].rows].map(
      row => [...row.cells].map(cell => parseFloat(cell.textContent))
    ),
  };
}"""


@pytest.mark.parametrize(
    ("phases", "times"),
    [
        ("....", []),
        ("//^^vv..", [(0, 2, 4, 6)]),
        ("./^v/^v.", [(1, 2, 3, 4), (4, 5, 6, 7)]),
        ("./^v^v.", [(1, 2, 3, 6)]),
        ("./^ ./", [(1, 2, None, None), (5, None, None, None)]),
        ("./^v .", [(1, 2, 3, None)]),
    ],
)
def test_episodes(phases, times):
    assert [each[:4] for each in episodes(np.array([PHASES[c] for c in phases]))] == times


def measured(report, widths):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(report.as_uri())
        seen = []
        for width in widths:
            page.set_viewport_size({"width": width, "height": 800})
            seen.append(page.evaluate(MEASURE))
        return seen


@needs("chromium")
def test_the_report_has_true_times_and_ticks_and_suits_a_phone(demo_frames, tmp_path):
    command("analyze", write_video(tmp_path / "a.mp4", demo_frames[:211]), "--out", tmp_path)
    with (tmp_path / "features.csv").open(newline="") as file:
        phases = [row["mouth_phase"] for row in csv.DictReader(file)]
    with ThreadPoolExecutor(1) as thread:  # Playwright may have a loop on this one
        phone, desktop = thread.submit(measured, tmp_path / "report.html", (390, 1200)).result()
    for width, seen in ((390, phone), (1200, desktop)):
        assert seen["width"] == width
        assert all(label["height"] >= 13 for label in seen["labels"])
        assert all(0 <= label["left"] < label["right"] <= width for label in seen["labels"])
        ticks = [label for label in seen["labels"] if label["tick"]]
        assert len(ticks) >= 4
        for tick in ticks:
            middle = (tick["left"] + tick["right"]) / 2
            assert np.interp(middle, seen["chart"], (0, 7)) == pytest.approx(
                float(tick["text"]), abs=0.03
            )
    assert any(onset < 5.3 < end for onset, _, _, end, _ in phone["rows"])  # the open mouth
    for row in phone["rows"]:
        for phase, t in zip(("onset", "apex", "offset"), row, strict=False):
            assert phases[round(30 * t)] == phase != phases[round(30 * t) - 1]
