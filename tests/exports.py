"""Writes the kites' named points as each annotation tool exports them, in its own folders.

Each takes, for every picture, a list of its objects' shapes. NaN is a point that is not marked.
"""

import json

import cv2
import numpy as np

from tests.kites import kites

PICTURES = kites(8, seed=1)
SHAPES = np.array([shape for _, shape in PICTURES]).round(2)
POINTS = [
    "nose",
    "neck",
    "Shoulder",
    "wrist",
    "wing tip",
    "hip",
    "tail_base",
    "tail",
    "fin",
    "vent",
    "élan",
    "chin",
]
SIZE = WIDTH, HEIGHT = 160, 120
HALF = 0.5 + 0.5j


def marked(shape):
    """Names, with places that count from the picture's corner."""
    return [(name, at + HALF) for name, at in zip(POINTS, shape, strict=True) if at == at]


def lines(rows, delimiter=","):
    cells = (("" if cell != cell else str(cell) for cell in row) for row in rows)
    return "".join(delimiter.join(row) + "\n" for row in cells)


def xy(shape):
    return np.array(shape, complex).view(float).tolist()


def saved(folder, files):
    """A number stands for that kite's picture."""
    for name, contents in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(contents, int):
            contents = cv2.imencode(".png", PICTURES[contents][0])[1].tobytes()
        (folder / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return folder


def pictures(pattern="{}.png"):
    return {pattern.format(number): number for number in range(len(PICTURES))}


def long_table(scenes):
    rows = [["image", "animal_id", "point_id", "name", "x", "y"]] + [
        [f"{n}.png", animal, POINTS.index(name), name, *xy([at - HALF])]
        for n, shapes in enumerate(scenes)
        for animal, shape in enumerate(shapes)
        for name, at in marked(shape)
    ]
    return pictures() | {"points.csv": lines(rows)}


def wide_table(scenes):
    header = ["file", *(f"{name}_{axis}" for name in POINTS for axis in "xy")]
    rows = [[f"{n}.png", *xy(shape)] for n, shapes in enumerate(scenes) for shape in shapes]
    return pictures() | {"points.csv": lines([header, *rows])}


def deeplabcut(scenes, one_path_column=False):
    """Two videos whose frames have the same names, two animals, and a point of the arena."""
    columns = [(animal, name) for animal in ("a", "b") for name in POINTS] + [("single", "corner")]
    pad, files = [""] * (0 if one_path_column else 2), {}
    for video in range(2):
        rows = [
            ["scorer", *pad, *["me"] * 2 * len(columns)],
            ["individuals", *pad, *(animal for animal, _ in columns for _ in "xy")],
            ["bodyparts", *pad, *(name for _, name in columns for _ in "xy")],
            ["coords", *pad, *"xy" * len(columns)],
        ]
        for frame, shapes in enumerate(scenes[4 * video : 4 * video + 4]):
            path = ["labeled-data", f"video{video}", f"img{frame:03}.png"]
            files["/".join(path)] = 4 * video + frame
            both = np.concatenate([*shapes, np.nan * SHAPES[0], np.nan * SHAPES[0]])[:24]
            rows.append([*(["\\".join(path)] if one_path_column else path), *xy(both), 3, 4])
        files[f"labeled-data/video{video}/CollectedData_me.csv"] = lines(rows)
    predictions = [["scorer", *["DLC"] * 9], ["bodyparts", *"aaabbbccc"]]
    predictions += [["coords", *["x", "y", "likelihood"] * 3], range(10)]
    return files | {"videos/video0DLC.csv": lines(predictions), "config.yaml": "Task: kites\n"}


def imglab(scenes):
    text = "<dataset><images>\n"
    for n, shapes in enumerate(scenes):
        text += f"<image file='{n}.png' width='{WIDTH}' height='{HEIGHT}'>"
        for shape in shapes:
            parts = [(name, at - HALF) for name, at in marked(shape)]
            text += "<box>" + "".join(
                f"<part name='{k}' x='{z.real}' y='{z.imag}'/>" for k, z in parts
            )
            text += "</box>\n"
        text += "</image>\n"
    return pictures() | {"set.xml": text + "</images></dataset>"}


def coco(scenes):
    data = {
        "images": [
            {"id": n, "file_name": f"{n}.png", "width": WIDTH, "height": HEIGHT} for n in range(8)
        ],
        "categories": [{"id": 1, "name": "kite", "keypoints": POINTS}],
        "annotations": [
            {
                "image_id": n,
                "category_id": 1,
                "keypoints": [v for z in shape for v in ([*xy([z]), 2] if z == z else [0, 0, 0])],
            }
            for n, shapes in enumerate(scenes)
            for shape in shapes
        ],
    }
    return pictures("images/{}.png") | {"annotations/keypoints.json": json.dumps(data)}


def _cvat(body, meta=""):
    labels = "".join(f"<label><name>{name}</name></label>" for name in ["kite", *POINTS])
    head = f"<version>1.1</version><meta><task><labels>{labels}</labels>{meta}</task></meta>"
    return {"annotations.xml": f'<?xml version="1.0"?>\n<annotations>{head}\n{body}</annotations>'}


def _cvat_points(shape, more=""):
    """One that is `outside` still has a place."""
    return "".join(
        f'<points label="{name}" outside="{int(z != z)}" occluded="0" {more} '
        'points="{:.2f},{:.2f}"></points>\n'.format(*xy([z + HALF if z == z else 9]))
        for name, z in zip(POINTS[::-1], shape[::-1], strict=True)
    )


def cvat(scenes, skeletons=True):
    body = ""
    for n, shapes in enumerate(scenes):
        body += f'<image id="{n}" name="{n}.png" width="{WIDTH}" height="{HEIGHT}">'
        body += '<polygon label="cloud" points="1,1;9,1;9,9"></polygon>'
        for group, shape in enumerate(shapes, start=1):
            skeleton = f'<skeleton label="kite">{_cvat_points(shape)}</skeleton>'
            body += skeleton if skeletons else _cvat_points(shape, f'group_id="{group}"')
        body += "</image>\n"
    return pictures("images/{}.png") | _cvat(body)


def cvat_video(scenes):
    """With a frame after each keyframe, which CVAT has interpolated."""
    body = "".join(
        f'<track id="{n}" label="kite">'
        + "".join(
            f'<skeleton frame="{2 * n + 1 - key}" keyframe="{key}">'
            + _cvat_points(shape, f'keyframe="{key}"')
            + "</skeleton>"
            for key in (1, 0)
        )
        + "</track>"
        for n, shapes in enumerate(scenes)
        for shape in shapes
    )
    size = f"<original_size><width>{WIDTH}</width><height>{HEIGHT}</height></original_size>"
    return {f"images/frame_{n:06}.PNG": n // 2 for n in range(16)} | _cvat(body, size)


def _clicks(n, shape):
    """One picture's points were clicked in another order."""
    return marked(shape)[:: -1 if n == 0 else 1]


def labelme(scenes):
    files = pictures()
    for n, shapes in enumerate(scenes):
        drawn = []
        for group, shape in enumerate(shapes):
            common = {"group_id": group if len(shapes) > 1 else None, "flags": {}}
            drawn.append(
                {"label": "kite", "points": [[1, 1], [9, 9]], "shape_type": "rectangle"} | common
            )
            drawn += [
                {"label": name, "points": [xy([at])], "shape_type": "point"} | common
                for name, at in _clicks(n, shape)
            ]
        data = {
            "version": "5.5.0",
            "shapes": drawn,
            "imagePath": f"..\\old\\{n}.png",
            "imageData": None,
        }
        files[f"{n}.json"] = json.dumps(
            data | {"imageHeight": HEIGHT, "imageWidth": WIDTH}, indent=2
        )
    return files


def label_studio(scenes, minimal=False):
    tasks = []
    for n, shapes in enumerate(scenes):
        regions = []
        for group, shape in enumerate(shapes):
            box = {"x": 1, "y": 1, "width": 90, "height": 90, "rectanglelabels": ["kite"]}
            regions.append({"id": f"box{group}", "type": "rectanglelabels", "value": box})
            for name, at in _clicks(n, shape):
                value = {
                    "x": 100 * at.real / WIDTH,
                    "y": 100 * at.imag / HEIGHT,
                    "keypointlabels": [name],
                }
                regions.append(
                    {"type": "keypointlabels", "parentID": f"box{group}", "value": value}
                )
        data = {"img": f"/data/upload/3/0a1b2c3{n}-kite_{n}.png"}
        stale = {"result": regions[:4], "updated_at": "2027-01-01T10:00:00Z"}
        done = [{"result": regions, "updated_at": "2027-01-02T10:00:00Z"}, stale]
        done.append(stale | {"was_cancelled": True, "updated_at": "2027-01-03T10:00:00Z"})
        flat = [{key: r[key] for key in r.keys() - {"type", "value"}} | r["value"] for r in regions]
        full = {"data": data, "annotations": done, "predictions": [stale]}
        tasks.append({"id": n + 1} | (data | {"kp-1": flat} if minimal else full))
    return pictures("kite ({}).png") | {"project-3.json": json.dumps(tasks)}


def yolo(scenes, numbers=3):
    """Its training and validation pictures have the same names."""
    settings = (
        f"train: images/train\nkpt_shape: [12, {numbers}]\nnames:\n  0: kite\nkpt_names:\n  0:\n"
    )
    files = {"data.yaml": settings + "".join(f"    - {name}\n" for name in POINTS)}
    for n, shapes in enumerate(scenes):
        rows = []
        for shape in shapes:
            shares = [
                [z.real / WIDTH, z.imag / HEIGHT, 2] if z == z else [0] * 3 for z in shape + HALF
            ]
            rows.append([0, 0.5, 0.5, 1, 1, *np.array(shares)[:, :numbers].round(6).ravel()])
        name = f"{'train' if n < 4 else 'val'}/{n % 4}"
        files |= {f"images/{name}.png": n, f"labels/{name}.txt": lines(rows, " ")}
    return files | {"train.txt": "images/train/0.png\n", "README.txt": b"\xff\x00\x81"}


EXPORTS = {
    "long table": long_table,
    "wide table": wide_table,
    "DeepLabCut": deeplabcut,
    "DeepLabCut 2.1": lambda scenes: deeplabcut(scenes, one_path_column=True),
    "imglab": imglab,
    "COCO": coco,
    "CVAT skeletons": cvat,
    "CVAT points": lambda scenes: cvat(scenes, skeletons=False),
    "CVAT video": cvat_video,
    "labelme": labelme,
    "Label Studio": label_studio,
    "Label Studio MIN": lambda scenes: label_studio(scenes, minimal=True),
    "YOLO": yolo,
    "YOLO with no visibility": lambda scenes: yolo(scenes, numbers=2),
}
