"""One game of Hearts as a PettingZoo environment."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np

from hearts_sdk.cards import DECK, cards_in
from hearts_sdk.rl.features import FEATURE_LIMIT, FLAT_FEATURES, encode
from hearts_sdk.rl.tables import DECK_SIZE, Array
from hearts_sdk.rl.vector import VectorEnv
from hearts_sdk.rules import SEATS
from hearts_sdk.settings import STANDARD, Rules

try:
    from gymnasium import spaces
    from pettingzoo import AECEnv
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "This environment needs PettingZoo. In a clone of Hearts Arena, run: pip install '.[rl]'",
        name=error.name,
    ) from None


def env(rules: Rules = STANDARD, render_mode: str | None = None) -> Any:
    """A `HeartsEnv` that says so if it is used before `reset`."""
    return OrderEnforcingWrapper(HeartsEnv(rules, render_mode))


class HeartsEnv(AECEnv):  # type: ignore[misc]
    """An episode is a game, and an action is a card's number. A pass is three actions running.

    When a hand ends, each agent's reward is the table's mean points less its own.
    """

    metadata: ClassVar = {
        "name": "hearts_v1",
        "render_modes": ["ansi", "human"],
        "is_parallelizable": False,
    }

    def __init__(self, rules: Rules = STANDARD, render_mode: str | None = None) -> None:
        super().__init__()
        if render_mode not in (None, "ansi", "human"):
            raise ValueError(f'render_mode is "ansi", "human" or None, not {render_mode!r}')
        self.render_mode = render_mode
        self.possible_agents = [f"player_{seat}" for seat in range(SEATS)]
        self.action_spaces = {agent: spaces.Discrete(DECK_SIZE) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(-FEATURE_LIMIT, FEATURE_LIMIT, (FLAT_FEATURES,)),
                action_mask=spaces.Box(0, 1, (DECK_SIZE,), np.int8),
            )
            for agent in self.possible_agents
        }
        self._game = VectorEnv(1, rules)
        self._seeds = np.random.default_rng()
        self._final_scores: list[int] | None = None

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._seeds = np.random.default_rng(seed)
        self._game.reset(int(self._seeds.integers(1 << 63)))
        self._final_scores = None
        self.agents = self.possible_agents[:]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {"score": 0} for agent in self.agents}
        self.agent_selection = self.agents[self._game.seats[0]]

    def observe(self, agent: str) -> dict[str, Array]:
        """What an agent knows. Only the one in turn has cards to choose; after the game, none."""
        mask = np.zeros(DECK_SIZE, np.int8)
        if self._final_scores is not None:
            return {"observation": np.zeros(FLAT_FEATURES, np.float32), "action_mask": mask}
        tables, seat = self._game.tables.copy(), self.possible_agents.index(agent)
        if seat != tables["turn"][0]:
            tables["turn"], tables["legal"] = seat, 0
        features = encode(tables)
        mask[features.numbers] = 1
        return {"observation": features.flat()[0], "action_mask": mask}

    def step(self, action: int | None) -> None:
        if self._final_scores is not None:
            self._was_dead_step(action)
            return
        step = self._game.step(np.reshape(np.asarray(action), -1))
        self._cumulative_rewards[self.agent_selection] = 0.0
        self.rewards = dict(zip(self.agents, step.rewards[0].tolist(), strict=True))
        self._accumulate_rewards()
        if step.hand_over[0]:
            scores = step.scores[0].tolist()
            self.infos = {a: {"score": score} for a, score in zip(self.agents, scores, strict=True)}
            if step.game_over[0]:
                self._final_scores = scores
                self.terminations = dict.fromkeys(self.agents, True)
        self.agent_selection = self.agents[self._game.seats[0]]
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        """The whole table, every hand shown: returned for "ansi", and printed for "human"."""
        if self.render_mode == "human":
            print(self._describe())
        return self._describe() if self.render_mode == "ansi" else None

    def close(self) -> None:
        """There is nothing to release."""

    def _describe(self) -> str:
        if self._final_scores is not None:
            return f"Game over: {', '.join(map(str, self._final_scores))}"
        table = self._game.tables[0]
        count = int(table["played"]).bit_count()
        trick = " ".join(DECK[card] for card in table["plays"][count - count % SEATS : count])
        moment = "passing" if table["is_passing"] else f"trick {count // SEATS + 1}: {trick}"
        lines = [f"Hand {table['hand_number']}, {moment}".rstrip()]
        for seat, agent in enumerate(self.possible_agents):
            cards = " ".join(cards_in(int(table["hands"][seat])))
            marker = ">" if seat == table["turn"] else " "
            lines.append(f"{marker} {agent} {table['scores'][seat]:4}  {cards}")
        return "\n".join(lines)
