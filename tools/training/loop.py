"""The training loop that every network shares."""

import time
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

CHECKPOINT_STEPS = 500
WARM_UP_STEPS = 100


class Muon(torch.optim.Optimizer):
    """Momentum with orthogonalised updates. PyTorch's takes no convolutions, and uses bfloat16."""

    def __init__(self, weights: list[nn.Parameter], lr: float, decay: float) -> None:
        super().__init__(weights, {"lr": lr, "decay": decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        group = self.param_groups[0]
        for weight in group["params"]:
            momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
            momentum.lerp_(weight.grad, 0.07)
            update = weight.grad.lerp(momentum, 0.93).flatten(1)
            update = update / (update.norm() + 1e-9)
            for _ in range(5):  # Newton-Schulz: drives every singular value towards 1
                gram = update @ update.T
                update = 3.4445 * update + (2.0315 * gram @ gram - 4.775 * gram) @ update
            weight.mul_(1 - group["lr"] * group["decay"])
            weight.sub_(update.reshape(weight.shape), alpha=group["lr"])


def scratch_optimisers(network: nn.Module) -> list[torch.optim.Optimizer]:
    blocks = [m for m in network.modules() if isinstance(m, nn.Sequential)]
    hidden = [m[0].weight for m in blocks if isinstance(m[0], nn.Conv2d)]
    rest = [p for p in network.parameters() if all(p is not weight for weight in hidden)]
    return [Muon(hidden, lr=0.01, decay=0.03), torch.optim.AdamW(rest, 3e-3, weight_decay=0.01)]


def load(network: nn.Module, checkpoint: Path) -> None:
    """Give `network` the averaged weights of a checkpoint, ready for inference."""
    network.load_state_dict(torch.load(checkpoint)["averaged"])
    network.eval().requires_grad_(False)


def train(
    network: nn.Module,
    optimisers: list[torch.optim.Optimizer],
    loss: Callable[[], Tensor],
    report: Callable[[nn.Module], str],
    checkpoint: Path,
    steps: int,
    cooling_steps: int,
) -> None:
    """Train up to step `steps`, from the checkpoint if there is one.

    The rate is constant until the last `cooling_steps`, so a run without them can be continued.
    """
    torch.set_flush_denormal(True)
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    averaged = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.98), use_buffers=True)
    parts = {"network": network, "averaged": averaged.module}
    saved = parts | {f"optimiser{i}": optimiser for i, optimiser in enumerate(optimisers)}
    first = 0
    if checkpoint.exists():
        state = torch.load(checkpoint)
        first = state["step"]
        for name, part in saved.items():
            part.load_state_dict(state[name])
    started, total = time.monotonic(), 0.0
    for step in range(first + 1, steps + 1):
        rate = min(1, step / WARM_UP_STEPS, (steps + 1 - step) / (cooling_steps + 1))
        network.zero_grad()
        value = loss()
        value.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        total += value.item()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * optimiser.defaults["lr"]
            optimiser.step()
        if step % 5 == 0:
            averaged.update_parameters(network)
        if step % CHECKPOINT_STEPS == 0 or step == steps:
            partial = checkpoint.with_suffix(".partial")
            torch.save(
                {name: p.state_dict() for name, p in saved.items()} | {"step": step}, partial
            )
            partial.replace(checkpoint)
            with torch.no_grad():
                scores = report(averaged.module.eval())
            elapsed = time.monotonic() - started
            print(
                f"{step} {elapsed:.0f} s  loss {total / CHECKPOINT_STEPS:.3f}  {scores}", flush=True
            )
            total = 0.0
