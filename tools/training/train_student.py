"""Train the shipped landmark network."""

import argparse
from pathlib import Path

import torch

from tools import data
from tools.training import loop
from tools.training.crops import CropSampler
from tools.training.landmark_loss import held_out_report, landmark_loss
from tools.training.networks import Student

CHECKPOINT = data.BUILD / "student.pt"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, help="FairFace's model-made labels")
    parser.add_argument("--steps", type=int, required=True, help="the step to stop at")
    parser.add_argument("--cooling-steps", type=int, default=0)
    options = parser.parse_args()
    torch.manual_seed(0)
    network = Student()
    sampler = CropSampler(options.labels, network.size, 0.62, 0.1, seed=options.steps)
    loop.train(
        network,
        loop.scratch_optimisers(network),
        lambda: landmark_loss(network, sampler.batch(48)),
        held_out_report(network.size),
        CHECKPOINT,
        options.steps,
        options.cooling_steps,
    )


if __name__ == "__main__":
    main()
