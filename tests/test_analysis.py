import csv
import re
from xml.etree import ElementTree

import numpy as np
import pytest

import livetrack
from livetrack.analysis import warping
from livetrack.analysis.charts import Line, chart
from livetrack.arca.sfa import orthogonal_sfa, sfa
from livetrack.shape.similarity import as_complex
from tests.support import command, follow, shapes, write_video
from tools.benchmark.analysis import jittered_boxes, misalignment
from tools.benchmark.common import retimed


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def plain_warp_cost(a, b):
    totals = np.full((len(a) + 1, len(b) + 1), np.inf)
    totals[0, 0] = 0
    for i, j in np.ndindex(len(a), len(b)):
        totals[i + 1, j + 1] = np.linalg.norm(a[i] - b[j]) + min(
            totals[i, j], totals[i + 1, j], totals[i, j + 1]
        )
    return totals[-1, -1]


@pytest.mark.parametrize("seed", range(12))
def test_time_warping_matches_the_plain_recurrence(seed):
    rng = np.random.default_rng(seed)
    a, b = (rng.normal(size=(rng.integers(1, 25), 2)) for _ in range(2))
    path, cost = warping.warp(a, b)
    assert cost == pytest.approx(plain_warp_cost(a, b))
    assert cost == pytest.approx(np.linalg.norm(a[path[:, 0]] - b[path[:, 1]], axis=1).sum())


@pytest.mark.parametrize("seed", range(4))
def test_long_sequences_are_warped_as_the_exact_search_would(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    a = rng.normal(size=(1701, 3)).cumsum(axis=0)
    b = a[np.sort(rng.integers(0, len(a), rng.integers(900, 3000)))] + 0.1
    quick = warping.warp(a, b)[1]
    monkeypatch.setattr(warping, "_EXACT_UP_TO", 10**6)
    assert quick == pytest.approx(warping.warp(a, b)[1])


@pytest.mark.parametrize("seed", range(12))
def test_a_steadied_path_keeps_its_ends_and_skips_no_frame(seed):
    rng = np.random.default_rng(seed)
    path = warping.warp(*(rng.normal(size=(rng.integers(10, 200), 2)) for _ in range(2)))[0]
    steady = warping.steadied(path, rng.lognormal(-3, 4, len(path)))
    assert steady[[0, -1]].tolist() == path[[0, -1]].tolist()
    assert set(map(tuple, np.diff(steady, axis=0).tolist())) <= {(0, 1), (1, 0), (1, 1)}
    even = warping.steadied(path, np.zeros(len(path))) / path[-1]
    assert np.abs(even[:, 0] - even[:, 1]).max() <= 1 / path[-1].min()


@pytest.mark.parametrize(
    "method", [lambda X, links: sfa(X, links, 3), lambda X, links: orthogonal_sfa(X, links, 3, 10)]
)
def test_the_baselines_put_the_slow_source_first(method):
    rng, t = np.random.default_rng(0), np.arange(300)
    sources = np.array([np.sin(t / 40), 3 * np.sin(t), rng.normal(size=300)])
    X = np.linalg.qr(rng.normal(size=(20, 3)))[0] @ (sources - sources.mean(axis=1, keepdims=True))
    assert abs(np.corrcoef(method(X, np.ones(299))[0], sources[0])[0, 1]) > 0.99


def test_the_joint_fit_lowers_its_cost_each_time_and_aligns_jittered_boxes(demo_frames):
    frames = demo_frames[:120]
    truth = shapes(follow(frames))
    start, fit = (
        livetrack.fit_sequence(iter(frames), jittered_boxes(truth), iterations=n) for n in (0, 5)
    )
    assert (fit.U.shape, fit.V.shape, fit.landmarks.shape) == (
        (fit.mask.sum(), 30),
        (30, 120),
        (120, 68, 2),
    )
    assert len(fit.costs) == 6
    assert (np.diff(fit.costs) < 0).all()
    assert misalignment(as_complex(fit.landmarks), truth) < 0.4 * misalignment(
        as_complex(start.landmarks), truth
    )


def test_the_joint_fit_names_bad_input(portrait):
    box = (215, 150, 420, 350)
    with pytest.raises(ValueError, match="12 frames, but 11 boxes"):
        livetrack.fit_sequence([portrait] * 12, [box] * 11)
    with pytest.raises(livetrack.AnalysisError, match="10 frames, and has 3"):
        livetrack.fit_sequence([portrait] * 3, [box] * 3)


@pytest.fixture(scope="module")
def with_gap(demo_frames, tmp_path_factory):
    frames = [frame * (not 125 <= n < 130) for n, frame in enumerate(demo_frames[:200])]
    return write_video(tmp_path_factory.mktemp("clip") / "<b>&.mp4", frames)


@pytest.mark.parametrize("flags", ["", "--boxes", "--method orthogonal-sfa"])
def test_analyze_finds_the_demos_expressions_and_shows_the_gap(with_gap, tmp_path, flags):
    assert command("analyze", with_gap, *flags.split(), cwd=tmp_path).returncode == 0
    folder = tmp_path / "<b>&-analysis"
    rows, arrays = rows_of(folder / "features.csv"), np.load(folder / "analysis.npz")
    assert [rows[n]["mouth_phase"] for n in (20, 127, 195)] == ["neutral", "", "neutral"]
    assert "apex" in {row["mouth_phase"] for row in rows[150:175]}
    assert (len(rows), rows[127]["found"], rows[127]["mouth_0"]) == (200, "0", "")
    np.testing.assert_allclose(
        arrays["mouth"][:, 0], [float(row["mouth_0"] or "nan") for row in rows], atol=1e-3
    )
    assert np.isnan(arrays["landmarks"][125:130]).all()
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert "<h1>&lt;b&gt;&amp;.mp4</h1>" in page
    assert set(re.findall(r'(?:src|href)="(\w+):', page)) == {"data"}
    assert page.count('<svg class="chart"') == 5


@pytest.mark.parametrize("method", ["arca", "sfa", "orthogonal-sfa"])
def test_a_frozen_picture_is_analysed_as_neutral(portrait, tmp_path, method):
    done = command(
        "analyze",
        write_video(tmp_path / "a.mp4", [portrait] * 12),
        "--out",
        tmp_path,
        "--method",
        method,
    )
    assert (done.returncode, "Warning" in done.stderr) == (0, False)
    assert {row["mouth_phase"] for row in rows_of(tmp_path / "features.csv")} == {"neutral"}


@pytest.mark.parametrize(
    ("faces", "cause"), [(0, "there is no face in a.mp4"), (4, "too few frames with a face: 4")]
)
def test_a_clip_with_too_little_face_says_so_and_writes_nothing(portrait, tmp_path, faces, cause):
    write_video(tmp_path / "a.mp4", [portrait] * faces + [portrait * 0] * 20)
    for words in (["analyze", "a.mp4"], ["sync", "a.mp4", "a.mp4"]):
        done = command(*words, cwd=tmp_path)
        assert (done.returncode, cause in done.stderr) == (1, True)
    assert [path.name for path in tmp_path.iterdir()] == ["a.mp4"]


def test_sync_recovers_a_known_warp(demo_frames, tmp_path):
    steps = np.arange(150)
    truth = steps * 199 / 149 + 12 * np.sin(2 * np.pi * steps / 149)
    write_video(tmp_path / "a&.mp4", retimed(demo_frames, truth))
    write_video(tmp_path / "b.mp4", demo_frames[:200])
    assert command("sync", "a&.mp4", "b.mp4", "--out", "out", cwd=tmp_path).returncode == 0
    a, b = np.transpose(
        [(int(row["frame_a"]), int(row["frame_b"])) for row in rows_of(tmp_path / "out/path.csv")]
    )
    assert np.abs(truth[a] - b).mean() < 1
    assert "a&.mp4" in "".join(ElementTree.parse(tmp_path / "out/plot.svg").getroot().itertext())
    pairs = [frame.astype(int) for frame, _ in livetrack.frames(tmp_path / "out/side-by-side.mp4")]
    assert len(pairs) == 150
    assert np.mean([np.abs(pair[:, :640] - pair[:, 640:]).mean() for pair in pairs]) < 8


def test_a_long_chart_keeps_its_spikes_and_gaps_and_stays_small():
    y = np.zeros(50000)
    y[12345], y[30000:30003] = 1, np.nan
    outline = re.search(
        r'<path d="([^"]+)" fill="none" stroke="#0b63b6"',
        chart([Line("", np.arange(50000), y)], "", ""),
    )[1]
    assert outline.count("M") == 2
    assert len({point.split()[1] for point in re.split("[ML]", outline)[1:]}) == 2
    assert len(outline) < 40000
