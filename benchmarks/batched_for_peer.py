"""Give Stable-Baselines3 the lessons' CartPole, whose copies step together as arrays.

Its own vector environments step one copy at a time, which takes half of a tuned A2C's time.
"""

from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv


class Batched(VecEnv):
    def __init__(self, envs: Any) -> None:
        self.envs = envs
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)

    def reset(self) -> Any:
        return self.envs.reset()[0]

    def step_async(self, actions: np.ndarray) -> None:
        self.actions = actions

    def step_wait(self) -> Any:
        states, rewards, terminated, truncated, _ = self.envs.step(self.actions)
        envs, ended = self.envs, terminated | truncated
        infos: list[dict[str, Any]] = [{} for _ in ended]
        for i in np.flatnonzero(ended):  # it expects a restart on this step, not on the next
            infos[i]["terminal_observation"] = states[i].copy()
            infos[i]["TimeLimit.truncated"] = not terminated[i]
            states[i] = envs.state[:, i] = envs.np_random.uniform(envs.low, envs.high, 4)
            envs.steps[i], envs.prev_done[i] = 0, False
        return states, rewards, ended, infos

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self.envs, attr_name)] * self.num_envs

    def _unused(self, *_arguments: Any, **_options: Any) -> Any:
        raise NotImplementedError

    close = set_attr = env_method = env_is_wrapped = _unused
