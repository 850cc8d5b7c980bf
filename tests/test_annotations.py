"""Annotations as people save them give the same shapes, and faults are named by file and line."""

import json
import re
import struct
import unicodedata

import cv2
import numpy as np
import pytest

from livetrack import AnnotationError
from livetrack.annotations.folder import read_annotations
from livetrack.shape.similarity import as_points
from livetrack.training.examples import load_examples
from tests.kites import kites
from tools.data import write_annotated

PICTURES = kites(8, seed=1)
NAMES = [f"café {number}.png" for number in range(8)]
SHAPES = np.array([shape for _, shape in PICTURES]).round(2)
COUNT = SHAPES.shape[1]


def pts(name, shape):
    rows = "".join(f"{x + 1:.2f} {y + 1:.2f}\n" for x, y in as_points(shape))
    return f"{name[:-4]}.pts", f"version: 1\nn_points:  {len(shape)}\n{{\n{rows}}}\n"


def asf(name, shape):
    rows = "".join(f"0\t0\t{x / 160:.7f}\t{y / 120:.7f}\t0\t0\t0\n" for x, y in as_points(shape))
    return f"{name[:-4]}.asf", f"# points\n{len(shape)}\n\n{rows}\n# host image\nold name.bmp\n"


def imglab(shapes):
    text = "<?xml version='1.0' encoding='ISO-8859-1'?>\n<dataset>\n<images>\n"
    for name, shape in zip(NAMES, shapes, strict=True):
        parts = [
            f"<part name='{k}' x='{z.real}' y='{z.imag}'/>" for k, z in enumerate(shape) if z == z
        ]
        text += f"<image file='C:\\set\\{name}'><box>{''.join(sorted(parts))}</box></image>\n"
    return {"set.xml": text + "</images>\n</dataset>\n"}


def coco(shapes, flags=2):
    flagged = np.dstack([np.nan_to_num(as_points(shapes)), np.where(np.isnan(shapes), 0, flags)])
    data = {
        "images": [{"id": number, "file_name": name} for number, name in enumerate(NAMES)],
        "categories": [{"id": 1, "name": "kite"}],
        "annotations": [
            {"image_id": number, "category_id": 1, "keypoints": row.ravel().tolist()}
            for number, row in enumerate(flagged)
        ],
    }
    return {"set.json": json.dumps(data, ensure_ascii=False).replace('{"image_id', '\n{"image_id')}


def table(header, rows):
    lines = [header] * bool(header) + [[*map(str, row)] for row in rows]
    return {"set.csv": "".join(",".join(line).replace("nan", "") + "\n" for line in lines)}


def wide(shapes):
    header = ["file", *(f"{axis}{k}" for k in range(COUNT) for axis in "xy")]
    return table(header, ([n, *as_points(s).ravel()] for n, s in zip(NAMES, shapes, strict=True)))


def by_axis(shapes):
    header = [*(f" {axis}_{k}" for axis in "xy" for k in range(COUNT)), "image"]
    return table(header, ([*s.real, *s.imag, n] for n, s in zip(NAMES, shapes, strict=True)))


def long(shapes):
    rows = [[NAMES[n], k, z.real, z.imag] for (n, k), z in np.ndenumerate(shapes) if z == z]
    return table(["Image", "Point", "X", "Y"], rows[::-1])


def european(shapes):
    text = wide(shapes)["set.csv"].replace(",", ";")
    return {"set.csv": "Kites, 2027\n\n" + re.sub(r"(\d)\.(\d)", r"\1,\2", text) + ";;\n"}


FORMATS = {
    "pts": lambda shapes: dict(map(pts, NAMES, shapes)),
    "asf": lambda shapes: dict(map(asf, NAMES, shapes)),
    "imglab": imglab,
    "coco": coco,
    "wide": wide,
    "bare": lambda shapes: {"set.csv": wide(shapes)["set.csv"].partition("\n")[2]},
    "by axis": by_axis,
    "long": long,
    "european": european,
}
SAVINGS = {
    "plain": lambda text: text.encode(),
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": lambda text: unicodedata.normalize("NFD", text).replace("\n", "\r").encode(),
    "excel": lambda text: text.encode("cp1252"),
    "notepad": lambda text: text.encode("utf-16"),
}


def saved(folder, files, saving="plain"):
    for name, (image, _) in zip(NAMES, PICTURES, strict=True):
        (folder / name.replace("png", "PNG")).write_bytes(cv2.imencode(".png", image)[1])
    for name, text in files.items():
        path = folder / name
        path.with_suffix(path.suffix.upper()).write_bytes(SAVINGS[saving](text))
    return folder


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("form", FORMATS)
def test_every_form_gives_the_same_shapes(tmp_path, form, saving):
    shapes = SHAPES.copy()
    shapes[2, 3] = complex(np.nan, np.nan)
    found = read_annotations(saved(tmp_path, FORMATS[form](shapes), saving))
    assert [each.picture.stem for each in found] == [name[:-4] for name in NAMES]
    read = [each.annotation.in_pixels(PICTURES[0][0]) for each in found]
    np.testing.assert_allclose(read, shapes, atol=1e-3)


def test_missing_points_are_placed_and_hidden_ones_are_not_learned_from(tmp_path):
    shapes, flags = SHAPES.copy(), np.full(SHAPES.shape, 2)
    shapes[2, 3], flags[4, 1] = np.nan, 1
    examples = load_examples(read_annotations(saved(tmp_path, coco(shapes, flags))))
    assert np.argwhere(~np.array([e.visible for e in examples])).tolist() == [[2, 3], [4, 1]]
    placed = examples[2].scale * (examples[2].shape[3] - examples[2].shape[0])
    assert abs(placed - (SHAPES[2, 3] - SHAPES[2, 0])) < 4


def test_the_same_annotations_in_two_files_count_once(tmp_path):
    folder = saved(tmp_path, imglab(SHAPES) | wide(SHAPES) | {"notes.csv": "a,b\n1,2\n"})
    assert len(load_examples(read_annotations(folder))) == len(SHAPES)


def test_a_missing_picture_is_not_replaced_by_another_folders(tmp_path):
    for name in "ab":
        write_annotated(tmp_path / name, PICTURES)
    (tmp_path / "a" / "3.png").unlink()
    with pytest.raises(AnnotationError, match=r"3\.pts, line 2: there is no picture"):
        read_annotations(tmp_path)


def edited(files, name, old, new):
    assert old in files[name]
    return files | {name: files[name].replace(old, new, 1)}


SCRAMBLED = SHAPES.copy()
SCRAMBLED[5, [0, 6]] = SHAPES[5, [6, 0]]
PTS = FORMATS["pts"](SHAPES)


@pytest.mark.parametrize(
    ("files", "fault"),
    [
        (PTS | dict([pts(NAMES[3], SHAPES[3, 1:])]), "3.PTS, line 2: there are 11 points, where"),
        (edited(PTS, "café 1.pts", "  12", " 13"), "1.PTS, line 2: the file declares 13"),
        (edited(PTS, "café 1.pts", "{\n", "{\nx"), "1.PTS, line 4: 'x.*' is not a coordinate"),
        (PTS | dict([pts("gone.png", SHAPES[0])]), "gone.PTS, line 2: there is no picture"),
        (edited(wide(SHAPES), "set.csv", "café 4", "gone"), "CSV, line 6: there is no picture"),
        (edited(wide(SHAPES), "set.csv", "4.png,", "4.png,1,"), "CSV, line 6: the row has 26"),
        (edited(wide(SHAPES), "set.csv", "y3", "z3"), "CSV, line 1: the column 'x3' has no"),
        (edited(imglab(SHAPES), "set.xml", "</box>", ""), "XML, line 4: the XML is malformed"),
        (edited(imglab(SHAPES), "set.xml", "name='3'", "name='2'"), "XML, line 4: .* twice"),
        (edited(imglab(SHAPES), "set.xml", "name='3'", "name='e'"), "XML, line 4: .* both 'e'"),
        (edited(coco(SHAPES), "set.json", '"image_id": 2', '"image_id": 9'), "JSON, line 4: no"),
        (coco(SCRAMBLED), "JSON, line 7: the shape is far from all the others"),
        (wide(SHAPES + 500), "CSV, line 2: most of the points lie outside"),
        ({}, "holds no landmarks"),
    ],
)
def test_a_fault_is_named_by_file_and_line(tmp_path, files, fault):
    with pytest.raises(AnnotationError, match=fault):
        load_examples(read_annotations(saved(tmp_path, files)))


def with_exif_rotation(image):
    """A JPEG as a phone held upright stores it."""
    jpeg = cv2.imencode(".jpg", np.rot90(image))[1].tobytes()
    exif = b"Exif\0\0II*\0" + struct.pack("<IHHHIHHI", 8, 1, 0x112, 3, 1, 6, 0, 0)
    return jpeg[:2] + b"\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif + jpeg[2:]


@pytest.mark.parametrize("tagged", [2, 8])
@pytest.mark.parametrize("tool_obeys_exif", [True, False])
def test_exif_rotation_makes_no_difference(tmp_path, tagged, tool_obeys_exif):
    expected = load_examples(read_annotations(write_annotated(tmp_path, PICTURES)))
    for number, (image, shape) in enumerate(PICTURES[:tagged]):
        (tmp_path / f"{number}.png").unlink()
        (tmp_path / f"{number}.jpg").write_bytes(with_exif_rotation(image))
        if not tool_obeys_exif:
            (tmp_path / f"{number}.pts").write_text(pts("", 159j - 1j * shape)[1])
    examples = load_examples(read_annotations(tmp_path))
    np.testing.assert_allclose([e.shape for e in examples], [e.shape for e in expected], atol=0.02)


@pytest.mark.parametrize("form", FORMATS)
def test_a_damaged_file_is_read_or_refused(tmp_path, form):
    rng, (name, text) = np.random.default_rng(0), next(iter(FORMATS[form](SHAPES).items()))
    saved(tmp_path, {})
    refusals = 0
    for _ in range(60):
        contents, at = bytearray(text.encode()), rng.integers(len(text))
        junk = rng.choice([b"", b"\0", b"\xff\x81", b'"', b"9" * 30, b"e999", b",", b"\n", b"[]"])
        contents[at : at + rng.choice([0, 1, 9, 9999])] = junk
        (tmp_path / name).write_bytes(contents)
        try:
            assert not any(
                np.isinf(each.annotation.shape).any() for each in read_annotations(tmp_path)
            )
        except AnnotationError:
            refusals += 1
    assert refusals > 10
