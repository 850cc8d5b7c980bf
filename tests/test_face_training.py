"""The tools that train the face model. Their people are made from the shipped model's own mesh."""

import cv2
import numpy as np
import pytest
from scipy.spatial import Delaunay

torch = pytest.importorskip("torch", reason="needs the extra `train`")

import livetrack
from livetrack.detector.network import Network, standardised
from livetrack.shape.crop import cut
from livetrack.shape.similarity import Similarity, as_complex
from tests.support import needs_data
from tools import data
from tools.training import (
    graphs,
    loop,
    markup,
    networks,
    prepare,
    render,
    train_eye,
    train_face,
    train_finder,
)
from tools.training.animals import animal
from tools.training.clutter import Clutter
from tools.training.crops import Cropper, Subject
from tools.training.draw_examples import drawn_faces
from tools.training.examples import Lottery
from tools.training.photographs import SIDE, Photographs
from tools.training.relabel import labelled
from tools.training.scenes import SceneSampler

pytestmark = needs_data
WEIGHTS = data.ROOT / "tools" / "training" / "weights"


@pytest.fixture(scope="module")
def people():
    pictures = [
        cv2.resize(data.read(p, 0), (SIDE, SIDE)) for p in data.pictures("fairface", False)[:60]
    ]
    box = (30, 40, 194, 210)
    meshes = np.array(
        [
            [livetrack.detect(v, box, mesh=True)[0].mesh for v in (p, cv2.flip(p, 1))]
            for p in pictures
        ]
    )
    flat = meshes.mean(axis=(0, 1))[: markup.SKIN_VERTICES, :2]
    edges = Delaunay(flat).simplices[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
    ict = np.load(data.DATA / "ict-facekit.npz")
    return Photographs(prepare.prepared(np.arange(60), meshes, edges, dict(ict)), pictures)


@pytest.fixture(scope="module")
def things():
    photos = [data.read(path, 0) for path in data.pictures("no-faces", False)[:5]]
    return Clutter(photos, [np.full((96, 96, 2), 200, np.uint8)])


@pytest.fixture(scope="module")
def samplers(people, things):
    rng = np.random.default_rng(0)
    faces = Lottery([(labelled(people, None), 0.5), (drawn_faces(people, things, range(30)), 0.5)])
    sprites = np.array([things.sprite(rng) for _ in range(20)])
    animals = np.array([animal(things.scene(SIDE, rng), rng) for _ in range(3)])
    return {
        "face": train_face.FaceSampler(people, faces, things, sprites, animals, [], rng),
        "eye": train_eye.EyeSampler(people.reference, faces, sprites, rng),
        "finder": SceneSampler(faces, animals, people.reference, things, sprites, rng),
    }


def test_preparing_gives_the_shipped_reference_and_mirror(people, model):
    assert np.abs(people.reference.shape - model.reference.shape).mean() < 1
    np.testing.assert_array_equal(people.mirror_of(markup.FACE_POINTS), model.mirror)
    assert (
        people.blendshapes["jawOpen"][152, 1]
        > 0.2
        > 0.02
        > abs(people.blendshapes["jawOpen"][10, 1])
    )


def test_a_render_shows_its_labels_and_hides_what_it_covers(people, things, model):
    errors, agreed = [], []
    for rng in map(np.random.default_rng, range(30)):
        pattern = things.patch(SIDE, rng)
        picture, points, visible, _ = (
            render.dressed(people, pattern, rng)
            if rng.random() < 0.4
            else render.render(people, rng.choice(people.sources), pattern, pattern, rng)
        )
        frame = model.reference.onto(as_complex(points[:68, :2]))
        (seen,) = model.detectors.measure([cut(picture, frame, 96)])
        errors.append(np.abs(seen.points[:68] - frame.undo(as_complex(points[:68, :2]))).mean())
        agreed += ((seen.visible[:68] < 0.5)[visible[:68] < 0.1]).tolist()
    assert np.median(errors) < 2
    assert len(agreed) > 100 and np.mean(agreed) > 0.7


@pytest.mark.parametrize("seed", range(10))
def test_a_crops_label_is_where_its_pixels_went(seed):
    rng = np.random.default_rng(seed)
    at = rng.uniform(90, 130, 2).round()
    picture = cv2.GaussianBlur(
        cv2.circle(np.zeros((SIDE, SIDE), "u1"), at.astype(int).tolist(), 4, 255, -1), (0, 0), 1.5
    )
    subject = Subject(
        picture,
        Similarity(2 * np.exp(1j * seed), 112 + 112j),
        seed % 2 == 1,
        np.array([[*at, 0]]),
        np.ones(1),
        1,
        pulls=((complex(*at) + 3j, 4.0),) * (seed > 4),
    )
    crops = Cropper((96, 96), ((0.1, 0.3, 0.05),) * 2, np.zeros(0), 0, rng).batch([subject] * 9)
    blurred = (cv2.GaussianBlur(np.float32(crop), (0, 0), 2) for crop in crops.pictures)
    tops = (cv2.moments(np.maximum(each - 0.8 * each.max(), 0)) for each in blurred)
    peaks = [(top["m10"] / top["m00"], top["m01"] / top["m00"]) for top in tops]
    assert np.median(np.linalg.norm(peaks - crops.points[:, 0, :2], axis=1)) < 0.75


@pytest.mark.parametrize(
    ("name", "network", "losses"),
    [
        ("face", networks.Face, train_face.face_losses),
        ("eye", networks.Eye, train_eye.eye_losses),
        ("finder", networks.Finder, train_finder.finder_losses),
    ],
)
def test_training_lowers_the_loss_and_saves_the_weights(samplers, name, network, losses, tmp_path):
    torch.manual_seed(0)
    learner, batch, totals = network(), samplers[name].batch(6), []

    def counted():
        terms = losses(learner, batch)
        totals.append(sum(term.item() for term in terms.values()))
        return terms

    loop.train(learner, counted, tmp_path / "w.npz", minutes=0.05, rate=1)
    assert totals[-1] < 0.9 * totals[0]
    networks.load_weights(network(), tmp_path / "w.npz")


@torch.no_grad()
def test_the_8_bit_graphs_give_what_the_kept_weights_do(samplers, model):
    face, eye, finder = (
        networks.load_weights(getattr(networks, n)(), WEIGHTS / f"{n.lower()}.npz")
        for n in ("Face", "Eye", "Finder")
    )
    crops = samplers["face"].batch(40, negatives=0).pictures
    wanted = as_complex(face(torch.from_numpy(crops))[0][..., :2].numpy())
    (points,) = Network(graphs.face_graph(face, crops))(
        standardised(crops.astype("u1")), ["points"]
    )
    shipped = [each.points for each in model.detectors.measure(list(crops.astype("u1")))]
    assert max(np.median(np.abs(each - wanted)) for each in (points.view(complex), shipped)) < 0.2

    crops = samplers["eye"].batch(40).pictures
    (points,) = Network(graphs.eye_graph(eye, crops))(standardised(crops.astype("u1")), ["points"])
    assert (
        np.median(np.abs(points[:, -2:] - eye(torch.from_numpy(crops))[0][:, 16, :2].numpy()))
        < 0.15
    )

    scenes = samplers["finder"].batch(12)[0]
    (cells,) = Network(graphs.finder_graph(finder, scenes))(
        graphs.FINDER_LEVELS[scenes[:1]], ["cells"]
    )
    wanted = finder(torch.from_numpy(train_finder.BRIGHTNESS[scenes[:1]])).permute(0, 2, 3, 1)
    assert np.abs(cells - wanted.numpy()).mean() < 0.15
