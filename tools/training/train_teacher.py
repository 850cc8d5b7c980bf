"""Fine-tune an ImageNet ResNet-18 into a landmark network, too slow to ship."""

import argparse

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as F

from tools import data
from tools.training import loop
from tools.training.crops import CropSampler
from tools.training.label_with_mesh import LABELS
from tools.training.landmark_loss import held_out_report, landmark_loss
from tools.training.networks import (
    LandmarkNetwork,
    LocalDetectors,
    Residual,
    conv,
    doubled,
    standardised,
)

CHECKPOINT = data.BUILD / "teacher.pt"


class _Block(nn.Module):
    """A ResNet block, named as the published weights are."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.conv1, self.bn1 = (
            nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False),
            nn.BatchNorm2d(outputs),
        )
        self.conv2, self.bn2 = (
            nn.Conv2d(outputs, outputs, 3, 1, 1, bias=False),
            nn.BatchNorm2d(outputs),
        )
        shrink = [nn.Conv2d(inputs, outputs, 1, stride, bias=False), nn.BatchNorm2d(outputs)]
        self.downsample = nn.Sequential(*shrink) if stride > 1 else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        return F.relu(self.bn2(self.conv2(F.relu(self.bn1(self.conv1(x))))) + self.downsample(x))


class _Trunk(nn.Module):
    """ResNet-18 on grey pictures, without its last stage."""

    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(1, 64, 7, 2, 3, bias=False), nn.BatchNorm2d(64)
        self.layer1 = nn.Sequential(_Block(64, 64), _Block(64, 64))
        self.layer2 = nn.Sequential(_Block(64, 128), _Block(128, 128))
        self.layer3 = nn.Sequential(_Block(128, 256), _Block(256, 256))

    def load_pretrained(self) -> None:
        weights = load_file(hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors"))
        weights["conv1.weight"] = weights["conv1.weight"].sum(1, keepdim=True)
        self.load_state_dict({name: weights[name] for name in self.state_dict()})

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        with torch.no_grad():  # edge filters need no tuning, and are half the cost
            at32 = self.layer1(F.max_pool2d(F.relu(self.bn1(self.conv1(x))), 3, 2, 1))
        at16 = self.layer2(at32)
        return at32, at16, self.layer3(at16)


class Teacher(LandmarkNetwork):
    size = 128

    def __init__(self) -> None:
        super().__init__()
        self.trunk = _Trunk()
        self.side32, self.side16, self.side8 = (
            conv(64, 64, 2, 2),
            conv(128, 64, 1),
            conv(256, 64, 1),
        )
        self.down4 = nn.Sequential(conv(64, 64, stride=2), Residual(64), Residual(64))
        self.mix8, self.mix16 = Residual(64), nn.Sequential(Residual(64), conv(64, 96, 1))
        self.presence = nn.Linear(64, 1)
        self.detectors = LocalDetectors(96, 16)

    def describe(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        at32, at16, at8 = self.trunk(standardised(crops))
        at8 = self.side8(at8)
        at4 = self.down4(at8)
        at16 = self.side32(at32) + self.side16(at16) + doubled(self.mix8(at8 + doubled(at4)))
        return self.mix16(at16), self.presence(at4.mean((2, 3)))[:, 0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=4000)
    steps = parser.parse_args().steps
    torch.manual_seed(0)
    network = Teacher()
    network.trunk.load_pretrained()
    head = nn.ModuleList(part for part in network.children() if part is not network.trunk)
    # Mostly people's labels, so that its mistakes differ from the mesh's.
    sampler = CropSampler(LABELS, network.size, 0.8, 0.0, seed=1)
    loop.train(
        network,
        [*loop.scratch_optimisers(head), torch.optim.AdamW(network.trunk.parameters(), 1.5e-3)],
        lambda: landmark_loss(network, sampler.batch(16)),
        held_out_report(network.size),
        CHECKPOINT,
        steps,
        cooling_steps=steps * 2 // 3,
    )


if __name__ == "__main__":
    main()
