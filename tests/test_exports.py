"""Each tool's export gives the right points, under the user's names and in the user's order."""

import json
import re

import cv2
import numpy as np
import pytest

from livetrack import AnnotationError
from livetrack.annotations.folder import read_annotations
from livetrack.capture.files import read_picture
from livetrack.training.examples import load_examples
from tests import exports
from tests.exports import EXPORTS, HALF, PICTURES, POINTS, SHAPES, lines, pictures, saved, xy

ONE_EACH = [[shape] for shape in SHAPES]
SCENES = [[shape.copy()] for shape in SHAPES]
SCENES[0][0][1] = SCENES[5][0][7] = complex(np.nan, np.nan)
SCENES[3].append(SHAPES[3] + 7 - 5j)
EXPECTED = np.concatenate(SCENES)


def shapes_of(found):
    return np.array([each.annotation.in_pixels(read_picture(each.picture)) for each in found])


def read(folder, files, kind=None):
    return read_annotations(saved(folder, files), kind)


def assert_shapes(found, expected):
    np.testing.assert_allclose(xy(shapes_of(found)), xy(expected), atol=0.011)


@pytest.mark.parametrize("form", EXPORTS)
def test_an_export_gives_its_objects_pictures_and_names(tmp_path, form):
    found = read(tmp_path, EXPORTS[form](SCENES))
    assert_shapes(found, EXPECTED)
    assert {each.annotation.names for each in found} == {tuple(POINTS)}
    for each, number in zip(found, [0, 1, 2, 3, 3, 4, 5, 6, 7], strict=True):
        assert np.array_equal(read_picture(each.picture)[..., 0], PICTURES[number][0])
    assert len(load_examples(found)) == 9


@pytest.mark.parametrize("form", EXPORTS)
def test_an_unlabelled_picture_is_left_out(tmp_path, form):
    scenes = [[np.nan * SHAPES[0]], *ONE_EACH[1:]]
    assert_shapes(read(tmp_path, EXPORTS[form](scenes)), SHAPES[1:])


def resized(files, size):
    return {
        name: cv2.imencode(".png", cv2.resize(PICTURES[n][0], size))[1].tobytes()
        if isinstance(n, int)
        else n
        for name, n in files.items()
    }


@pytest.mark.parametrize("form", [form for form in EXPORTS if not re.search("table|Deep", form)])
def test_points_follow_a_picture_that_was_resized(tmp_path, form):
    found = read(tmp_path, resized(EXPORTS[form](ONE_EACH), (240, 180)))
    assert_shapes(found, 1.5 * (SHAPES + HALF) - HALF)
    assert len(load_examples(found)) == 8


@pytest.mark.parametrize("size", [(120, 120), (120, 160)])
@pytest.mark.parametrize("form", ["COCO", "imglab", "CVAT video", "labelme"])
def test_a_picture_of_other_proportions_is_refused(tmp_path, form, size):
    with pytest.raises(AnnotationError, match=r"marked at 160x120, and \S+ is 120x1"):
        load_examples(read(tmp_path, resized(EXPORTS[form](ONE_EACH), size)))


def table(numbers, order=range(12), names=POINTS, shapes=SHAPES, title="{}_{}"):
    header = ["file", *(title.format(names[k], axis) for k in order for axis in "xy")]
    return lines([header, *([f"{n}.png", *xy(shapes[n, list(order)])] for n in numbers)])


@pytest.mark.parametrize("title", ["{}_{}", "{1}_{0}", "{}.{}", "{} {} (px)", "{} [{}]"])
@pytest.mark.parametrize("seed", range(2))
def test_tables_are_merged_by_name_however_it_is_spelt(tmp_path, seed, title):
    order = np.random.default_rng(seed).permutation(12)
    respelt = [name.upper().replace(" ", "-").replace("_", " ") for name in POINTS]
    files = {"a.csv": table(range(4), title=title), "b.csv": table(range(4, 8), order, respelt)}
    found = read(tmp_path, pictures() | files)
    assert_shapes(found, SHAPES)
    assert found[-1].annotation.names == tuple(POINTS)


def test_a_name_in_another_case_is_the_same_point(tmp_path):
    files = exports.long_table(ONE_EACH)
    files["points.csv"] = files["points.csv"].replace("wrist", "Wrist ", 3)
    assert_shapes(read(tmp_path, files), SHAPES)


def test_a_name_in_chinese_is_kept(tmp_path):
    files = exports.deeplabcut(ONE_EACH)
    files = {
        k: v.replace("wing tip", "库辈敛赫库辈敛赫") if ".csv" in k else v for k, v in files.items()
    }
    assert read(tmp_path, files)[0].annotation.names[4] == "库辈敛赫库辈敛赫"


def test_a_point_that_one_table_lacks_is_missing_there(tmp_path):
    files = {"a.csv": table(range(5), [0, 1, *range(3, 12)]), "b.csv": table(range(5, 8))}
    expected = SHAPES.copy()
    expected[:5, 2] = complex(np.nan, np.nan)
    assert_shapes(read(tmp_path, pictures() | files), expected)


@pytest.mark.parametrize(
    ("first", "second", "fault"),
    [
        (POINTS, ["snout", *POINTS[1:]], "no object has both 'snout' and 'nose'"),
        (range(12), range(1, 13), "no object has both '12' and '0'"),
        (POINTS, [""] * 12, r"b\.csv, line 2: these points have no names"),
        (POINTS, ["Tail", *POINTS[1:]], "'Tail' is given twice"),
    ],
)
def test_tables_that_cannot_be_matched_are_refused(tmp_path, first, second, fault):
    files = {"a.csv": table(range(5), names=first), "b.csv": table(range(5, 8), names=second)}
    with pytest.raises(AnnotationError, match=fault):
        read(tmp_path, pictures() | files)


@pytest.mark.parametrize("form", ["wide table", "long table", "DeepLabCut", "imglab", "COCO"])
def test_a_point_at_zero_is_missing(tmp_path, form):
    scenes = [[np.nan_to_num(shape) for shape in shapes] for shapes in SCENES]
    assert_shapes(read(tmp_path, EXPORTS[form](scenes)), EXPECTED)


@pytest.mark.parametrize("form", ["wide table", "long table", "imglab", "COCO"])
def test_coordinates_from_0_to_1_are_shares_of_the_picture(tmp_path, form):
    shares = (SHAPES + HALF).real / 160 + 1j * (SHAPES + HALF).imag / 120
    assert_shapes(read(tmp_path, EXPORTS[form](shares[:, None])), SHAPES)


def test_coordinates_in_another_small_unit_are_refused(tmp_path):
    with pytest.raises(AnnotationError, match="line 2: the points lie within a few pixels"):
        load_examples(read(tmp_path, exports.wide_table(SHAPES[:, None] / 30 - 2)))


@pytest.mark.parametrize("form", ["DeepLabCut", "YOLO"])
def test_a_missing_picture_is_not_replaced_by_its_namesake(tmp_path, form):
    files = {name: n for name, n in EXPORTS[form](ONE_EACH).items() if n != 1}
    with pytest.raises(AnnotationError, match="there is no picture"):
        read(tmp_path, files)


def test_yolo_needs_its_settings_only_where_its_rows_may_be_outlines(tmp_path):
    assert_shapes(read(tmp_path, exports.yolo(SCENES) | {"data.yaml": ""}), EXPECTED)
    with pytest.raises(AnnotationError, match="a pose or an outline: give `kpt_shape`"):
        read(tmp_path, exports.yolo(SCENES, numbers=2) | {"data.yaml": ""})


def test_one_kind_is_chosen_by_name(tmp_path):
    files = exports.yolo(ONE_EACH)
    files["data.yaml"] = "kpt_shape: [12, 3]\nnames: [box kite, 'no']\n"
    files["labels/val/3.txt"] = "1" + files["labels/val/3.txt"][1:]
    with pytest.raises(AnnotationError, match=r"of \['box kite', 'no'\]: choose one with --name"):
        read(tmp_path, files)
    assert_shapes(read_annotations(tmp_path / "data.yaml", "box_kite"), SHAPES[:7])


@pytest.mark.parametrize("form", ["polygon", "points", "point"])
def test_labelme_points_that_share_a_label_go_by_their_order(tmp_path, form):
    files = pictures()
    for n, shape in enumerate(SHAPES):
        points = np.reshape(xy(shape + HALF), (12, 1, 2) if form == "point" else (1, 12, 2))
        drawn = [{"label": "kite", "shape_type": form, "points": p} for p in points.tolist()]
        files[f"{n}.json"] = json.dumps({"shapes": drawn, "imagePath": "renamed.png"})
    found = read(tmp_path, files)
    assert_shapes(found, SHAPES)
    assert (found[0].annotation.names, found[0].annotation.kind) == ((), "kite")


def test_two_objects_that_are_not_grouped_are_refused(tmp_path):
    files = exports.labelme(SCENES)
    files["3.json"] = re.sub(r'"group_id": \d', '"group_id": null', files["3.json"])
    with pytest.raises(
        AnnotationError, match=r"3\.json, line \d+: the point 'nose' is given twice"
    ):
        read(tmp_path, files)


def test_hidden_points_are_marked(tmp_path):
    files = exports.cvat(ONE_EACH)
    files["annotations.xml"] = files["annotations.xml"].replace('occluded="0"', 'occluded="1"', 1)
    hidden = [each.annotation.hidden for each in read(tmp_path, files)]
    assert np.argwhere(hidden).tolist() == [[0, 11]]


def test_a_visibility_of_one_throughout_means_visible(tmp_path):
    files = exports.coco(ONE_EACH)
    name = "annotations/keypoints.json"
    files[name] = re.sub(r"(\.\d+), 2([,\]])", r"\1, 1\2", files[name])
    assert all(example.visible.all() for example in load_examples(read(tmp_path, files)))


@pytest.mark.parametrize("form", EXPORTS)
def test_a_damaged_export_is_read_or_refused(tmp_path, form):
    rng, files = np.random.default_rng(0), EXPORTS[form](SCENES)
    texts = [name for name, text in files.items() if isinstance(text, str) and len(text) > 150]
    saved(tmp_path, files)
    refusals = 0
    for name in rng.choice(texts, 25):
        text, at = files[name], rng.integers(len(files[name]))
        junk = rng.choice(["", "\0", '"', "9" * 30, "e999", ",", "\n", "[]", "null", " ", ":"])
        saved(tmp_path, {name: text[:at] + junk + text[at + rng.choice([0, 1, 9, 9999]) :]})
        try:
            assert not any(np.isinf(e.annotation.shape).any() for e in read_annotations(tmp_path))
        except AnnotationError:
            refusals += 1
        saved(tmp_path, {name: text})
    assert refusals > 3
