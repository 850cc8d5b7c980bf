"""Tells a file's format by its suffix and its contents, and has it read."""

import json
from collections.abc import Iterable
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from livetrack.annotations.coco import read_coco
from livetrack.annotations.cvat import read_cvat
from livetrack.annotations.imglab import read_imglab
from livetrack.annotations.label_studio import read_label_studio
from livetrack.annotations.labelme import read_labelme
from livetrack.annotations.plain import read_asf, read_pts
from livetrack.annotations.record import Annotation, Place
from livetrack.annotations.table import read_table
from livetrack.annotations.text import read_text
from livetrack.annotations.yolo import read_yolo


def read_file(path: Path) -> list[Annotation]:
    """A file of another kind gives nothing."""
    reader = READERS.get(path.suffix.lower())
    return list(reader(path, read_text(path))) if reader else []


def _read_json(path: Path, text: str) -> Iterable[Annotation]:
    form = "JSON"
    try:
        data = json.loads(text)
        if isinstance(data, dict) and {"shapes", "imagePath"} <= data.keys():
            form = "labelme's JSON"
            return list(read_labelme(path, text, data))
        if isinstance(data, dict) and "annotations" in data and "data" not in data:
            form = "COCO keypoints"
            return list(read_coco(path, text, data))
        if '"keypointlabels"' in text or '"polygonlabels"' in text:
            form = "a Label Studio export"
            return list(read_label_studio(path, data if isinstance(data, list) else [data]))
    except json.JSONDecodeError as error:
        raise Place(path, error.lineno).fault(f"the JSON is malformed ({error.msg})") from None
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise Place(path, 1).fault(f"not {form} ({type(error).__name__}: {error})") from None
    return []


def _read_xml(path: Path, text: str) -> Iterable[Annotation]:
    parser, tree = expat.ParserCreate("utf-8"), TreeBuilder()
    places: dict[Element, Place] = {}
    blank_lines = text[: len(text) - len(text.lstrip())].count("\n")

    def start(tag: str, attributes: dict[str, str]) -> None:
        places[tree.start(tag, attributes)] = Place(path, blank_lines + parser.CurrentLineNumber)

    parser.StartElementHandler, parser.EndElementHandler = start, tree.end
    parser.CharacterDataHandler = tree.data
    try:
        parser.Parse(text.lstrip().encode(), True)
    except expat.ExpatError as error:
        cause = f"the XML is malformed ({expat.ErrorString(error.code)})"
        raise Place(path, blank_lines + error.lineno).fault(cause) from None
    root = tree.close()
    return read_cvat(root, places) if root.tag == "annotations" else read_imglab(root, places)


READERS = {
    ".pts": read_pts,
    ".asf": read_asf,
    ".xml": _read_xml,
    ".json": _read_json,
    ".csv": read_table,
    ".tsv": read_table,
    ".txt": read_yolo,
}
