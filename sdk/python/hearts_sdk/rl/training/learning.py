"""The loss of proximal policy optimisation, and its gradients. Only this module needs PyTorch."""

from __future__ import annotations

from collections.abc import Mapping
from importlib import import_module
from typing import Any

import numpy as np

from hearts_sdk.rl.network import Network
from hearts_sdk.rl.tables import Array
from hearts_sdk.rl.training.critic import judge
from hearts_sdk.rl.training.self_play import Decisions
from hearts_sdk.rules import HAND_SIZE

# By name, so that type checks give one answer with and without it.
torch: Any = import_module("torch")
torch.set_num_threads(1)  # matrices this small gain little, and NumPy has threads of its own
torch.set_flush_denormal(True)
# Four times as fast as float32 where the processor has it, and far slower where it has not.
_HAS_BFLOAT16 = torch.cpu.get_capabilities().get("avx512_bf16")
_PRECISION = torch.bfloat16 if _HAS_BFLOAT16 else torch.float32

_CLIP = 0.25
_VALUE_WEIGHT = 0.5


class Twin(Network):
    """The same layers in PyTorch, for self-play and for gradients."""

    def __init__(self, weights: Mapping[str, Any]) -> None:
        # Scores and values stay in float32, since small differences between them are what count.
        super().__init__(
            {
                name: torch.as_tensor(w).to(_PRECISION if w.shape[-1] > 1 else torch.float32)
                for name, w in weights.items()
            }
        )

    def layer(self, name: str, inputs: Any, start: Any = None) -> Any:
        matrix = self.weights[name]
        start = self.weights[name + "_bias"] if start is None else start
        return torch.addmm(start, torch.as_tensor(inputs).to(matrix.dtype), matrix)

    def relu(self, values: Any) -> Any:
        return values.relu_()

    def take(self, values: Any, rows: Any) -> Any:
        return values.index_select(0, torch.as_tensor(rows))


def gradients(
    network: Network, batch: Decisions, entropy_bonus: float
) -> tuple[dict[str, Array], dict[str, float]]:
    """The gradient of the loss for each of the weights, and some figures to watch."""
    weights = {name: torch.from_numpy(w).requires_grad_() for name, w in network.weights.items()}
    scores, to_come = judge(Twin(weights), batch.features, batch.secrets)
    secrets, chosen, old_log_chances, old_values, advantages = map(torch.from_numpy, batch[1:])

    # A column for each decision: softmax is far faster down columns than along short rows.
    positions, count = batch.features.positions, len(chosen)
    places = np.arange(len(positions)) - np.searchsorted(positions, positions)
    cells = torch.from_numpy(places * count + positions)
    grid = torch.full((HAND_SIZE * count,), -1e4).index_copy(0, cells, scores)
    log_chances = grid.view(HAND_SIZE, count).log_softmax(0).clamp(min=-30)
    entropy = -(log_chances.exp() * log_chances).sum() / count
    shift = log_chances.gather(0, chosen[None])[0] - old_log_chances
    ratio = shift.exp()
    gain = torch.minimum(ratio * advantages, ratio.clamp(1 - _CLIP, 1 + _CLIP) * advantages).mean()
    error = (secrets[:, 0] + to_come - old_values - advantages).square().mean()
    (_VALUE_WEIGHT * error - gain - entropy_bonus * entropy).backward()

    figures = {"entropy": entropy, "critic error": error, "drift": (ratio - 1 - shift).mean()}
    return (
        {name: w.grad.numpy() for name, w in weights.items()},
        {name: figure.item() for name, figure in figures.items()},
    )
