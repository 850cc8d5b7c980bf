"""Label FairFace again with the ensemble: the teacher, the student so far, and the mesh."""

import numpy as np
import torch

from livetrack.shape.similarity import as_complex
from tools import data
from tools.training import faces, label_with_mesh, loop, train_student, train_teacher
from tools.training.landmark_loss import cut
from tools.training.networks import LandmarkNetwork, Student

LABELS = data.BUILD / "ensemble-labels.npz"
TEACHER_SHARE, STUDENT_SHARE, MESH_SHARE = 0.5, 0.1, 0.4
MAX_DISAGREEMENT = 0.13  # in RMS face radii


def predict(network: LandmarkNetwork, image: np.ndarray, near: np.ndarray) -> np.ndarray:
    """Two shapes: from the crop round `near`, and from its mirror image."""
    frame = faces.reference().onto(near)
    crop = torch.from_numpy(cut(image, frame, network.size)).float()
    plain, flipped = as_complex(network(torch.stack([crop, crop.flip(1)]))[0][..., :2].numpy())
    return frame.apply(np.array([plain, data.mirrored(flipped, faces.CROP)]))


def main() -> None:
    teacher, student = train_teacher.Teacher(), Student()
    loop.load(teacher, train_teacher.CHECKPOINT)
    loop.load(student, train_student.CHECKPOINT)
    meshes = faces.read_labels(label_with_mesh.LABELS)

    def label(image: np.ndarray, start: np.ndarray, from_mesh: bool) -> np.ndarray | None:
        for _ in range(0 if from_mesh else 2):  # the mesh has no face here, so find it first
            start = predict(student, image, start).mean(axis=0)
        taught, learned = predict(teacher, image, start), predict(student, image, start)
        shape = TEACHER_SHARE * taught.mean(axis=0) + STUDENT_SHARE * learned.mean(axis=0)
        shape += MESH_SHARE * (start if from_mesh else taught.mean(axis=0))
        spread = np.abs(np.array([start, *taught, *learned]) - shape).mean(axis=1).max()
        return shape if spread < MAX_DISAGREEMENT * shape.std() else None

    errors = [
        data.error(np.array([meshes[path.name], shape]), data.annotation(path))
        for path in data.pictures("300w/train", held_out=True)
        if path.name in meshes
        and (shape := label(data.read(path), meshes[path.name], True)) is not None
    ]
    print(
        "held-out error of the mesh and the ensemble:", np.mean(errors, axis=0).round(2), flush=True
    )
    paths = data.pictures("fairface", held_out=False)
    shapes = [label(*example) for example in faces.model_labelled(label_with_mesh.LABELS)]
    labels = {p.name: shape for p, shape in zip(paths, shapes, strict=True) if shape is not None}
    faces.write_labels(LABELS, labels)
    print(f"labelled {len(labels)} of {len(paths)}")


if __name__ == "__main__":
    main()
