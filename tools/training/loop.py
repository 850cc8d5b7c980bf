"""The training loop that every network shares."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from tools.training.networks import load_weights, save_weights

_SAVE_EVERY = 120  # seconds
_WARM_UP, _COOLING = 0.02, 0.7  # shares of the run

Losses = Callable[[], dict[str, Tensor]]


class Muon(torch.optim.Optimizer):
    """Momentum with orthogonalised updates. PyTorch's takes no convolutions."""

    def __init__(self, weights: list[Tensor], lr: float, decay: float) -> None:
        super().__init__(weights, {"lr": lr, "decay": decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        group = self.param_groups[0]
        for weight in group["params"]:
            momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
            momentum.lerp_(weight.grad, 0.07)
            update = weight.grad.lerp(momentum, 0.93).flatten(1)
            update = (update / (update.norm() + 1e-9)).bfloat16()
            for _ in range(5):  # Newton-Schulz: drives every singular value towards 1
                gram = update @ update.T
                polynomial = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
                update = torch.addmm(update, polynomial, update, beta=3.4445)
            weight.mul_(1 - group["lr"] * group["decay"])
            weight.sub_(update.reshape(weight.shape), alpha=group["lr"])


def main(
    description: str | None, weights: Path, prepare: Callable[[int], tuple[nn.Module, Losses]]
) -> None:
    """A training script. From a seed, `prepare` gives the network and a new batch's losses."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("minutes", type=float, help="of processor time, on one core")
    parser.add_argument("--rate", type=float, default=1, help="lower it to go on from good weights")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    torch.manual_seed(options.seed)
    train(*prepare(options.seed), weights, options.minutes, options.rate)


def train(
    network: nn.Module,
    losses: Losses,
    weights: Path,
    minutes: float,
    rate: float,
) -> None:
    """Minimise the sum of `losses`, going on from `weights` if that file exists.

    The rate follows the processor's clock, so a run can be paused: up, level, then down to nothing.
    """
    torch.set_flush_denormal(True)
    if weights.exists():
        load_weights(network, weights)
    network.train().to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    averaged = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.97), use_buffers=True)
    optimisers = _optimisers(network, rate)
    started, step, saves = time.process_time(), 0, 1
    history: list[list[float]] = []
    while (done := (time.process_time() - started) / (60 * minutes)) < 1:
        network.zero_grad()
        terms = losses()
        torch.stack(list(terms.values())).sum().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        share = min(done / _WARM_UP, 1, (1 - done) / _COOLING)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = share * optimiser.defaults["lr"]
            optimiser.step()
        history.append([term.item() for term in terms.values()])
        if step % 5 == 0:
            averaged.update_parameters(network)
        step += 1
        if time.process_time() - started > saves * _SAVE_EVERY:
            save_weights(averaged.module, weights)
            means = zip(terms, np.mean(history, axis=0), strict=True)
            print(f"{done:.0%}, step {step}:", *(f"{n} {v:.4f}" for n, v in means), flush=True)
            saves, history = saves + 1, []
    save_weights(averaged.module, weights)


def _optimisers(network: nn.Module, rate: float) -> list[torch.optim.Optimizer]:
    blocks = [m for m in network.modules() if isinstance(m, nn.Sequential)]
    hidden: list[Tensor] = [m[0].weight for m in blocks if isinstance(m[0], nn.Conv2d)]
    rest = [p for p in network.parameters() if all(p is not weight for weight in hidden)]
    adam = torch.optim.AdamW(rest, 3e-3 * rate, (0.9, 0.98), weight_decay=0.002, fused=True)
    return [Muon(hidden, lr=0.008 * rate, decay=0.02), adam]
