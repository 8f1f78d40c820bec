"""CPU time to a solved CartPole-v1: the lessons' reference solutions beside Stable-Baselines3.

Needs `pip install stable-baselines3`. Each learner trains in instalments. Between them its
greedy policy plays 100 episodes, untimed, until their mean return is 475.
"""

import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import click
import numpy as np

from benchmarks.timing import print_table, use_one_core
from grading.authoring.installed import reference
from rl_helpers.judging.shared.cartpole import mean_return
from rl_helpers.networks import forward
from rl_helpers.rollouts import cartpoles

SOLVED, EPISODES, MOST_SECONDS = 475, 100, 5
Act = Callable[[np.ndarray], np.ndarray]
Learner = tuple[Callable[[], int], Act]  # trains a little and says how many steps so far; acts


def actor_critic(seed: int) -> Learner:
    """As lesson 10 runs it."""
    lesson = reference("10_actor_critic")
    collector, networks, optimiser, rng = lesson.cartpole_setup(seed)

    def train() -> int:
        nonlocal networks
        networks = lesson.actor_critic(collector, networks, optimiser, 1, rng)
        return collector.steps

    return train, lambda states: forward(networks[0], states).argmax(axis=-1)


def cross_entropy(candidates: int, elites: int, horizon: int, seed: int) -> Learner:
    """Lesson 12's functions, on a linear policy and one shortened episode for each candidate."""
    lesson, rng = reference("12_cross_entropy_method"), np.random.default_rng(seed)
    envs, mean, std, steps = cartpoles(candidates, seed, horizon), np.zeros(4), np.ones(4), 0

    def push(thetas: np.ndarray, states: np.ndarray) -> np.ndarray:
        return np.vecdot(thetas, states) > 0

    def evaluate(population: np.ndarray) -> np.ndarray:
        nonlocal steps
        returns = lesson.population_returns(envs, push, population, 1.0)
        steps += int(returns.sum())
        return returns

    def train() -> int:
        nonlocal mean, std
        mean, std = lesson.cross_entropy_method(
            evaluate, mean, std, 1, candidates, elites, 0.1, rng
        )
        return steps

    return train, lambda states: push(mean, states)


def peer(algorithm: str, copies: int, batched: bool, seed: int, **settings: Any) -> Learner:
    import stable_baselines3
    import torch
    from stable_baselines3.common.env_util import make_vec_env

    from benchmarks.batched_for_peer import Batched

    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)
    envs = (
        Batched(cartpoles(copies, seed)) if batched else make_vec_env("CartPole-v1", copies, seed)
    )
    model = getattr(stable_baselines3, algorithm)("MlpPolicy", envs, seed=seed, **settings)

    def train() -> int:
        """One rollout, or as many as make up 250 steps."""
        return model.learn(250, reset_num_timesteps=False).num_timesteps

    return train, lambda states: model.predict(states, deterministic=True)[0]


# The tuned settings did best in searches on seeds below 100.
LEARNERS: dict[str, Callable[[int], Learner]] = {
    "Lesson 10's actor-critic": actor_critic,
    "Lesson 12's cross-entropy method, tuned": partial(cross_entropy, 100, 6, 250),
    "A2C, 8 copies, default settings": partial(peer, "A2C", 8, False),
    "A2C, 32 copies, tuned": partial(peer, "A2C", 32, False, learning_rate=0.003, n_steps=8),
    "A2C, 32 batched copies, tuned": partial(
        peer, "A2C", 32, True, learning_rate=0.003, n_steps=12
    ),
    "A2C, 128 batched copies, tuned": partial(
        peer, "A2C", 128, True, learning_rate=0.005, n_steps=5, policy_kwargs={"net_arch": [32, 32]}
    ),
}


def race(make: Callable[[int], Learner], seed: int) -> tuple[float, int]:
    """Building the learner is not timed. A run that never gets there takes for ever."""
    train, act = make(seed)
    seconds, steps = 0.0, 0
    while seconds < MOST_SECONDS:
        start = time.process_time()
        steps = train()
        seconds += time.process_time() - start
        if mean_return(act, EPISODES) >= SOLVED:
            return seconds, steps
    return np.inf, steps


@click.command()
@click.option("--first-seed", default=1000, help="The settings were chosen on low seeds.")
def main(first_seed: int) -> None:
    use_one_core()
    rows = []
    for name, make in LEARNERS.items():
        make(0)[0]()  # imports, and first calls
        seconds, steps = zip(*(race(make, seed) for seed in range(first_seed, first_seed + 15)))
        median, spread = statistics.median(seconds), f"{min(seconds):.3f} to {max(seconds):.3f}"
        rows.append([name, f"{median:.3f}", spread, f"{statistics.median(steps):,.0f}"])
    print_table(["Learner", "Median CPU s", "Range", "Median steps"], rows)


if __name__ == "__main__":
    main()
