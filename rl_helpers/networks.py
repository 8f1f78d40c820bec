"""Small neural networks as lists of arrays, which `autograd` can differentiate, and Adam."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from autograd.builtins import SequenceBox, make_sequence
from autograd.extend import defvjp, primitive

from rl_helpers.checking.tracing import extend_autograd

extend_autograd()

Network = list[tuple[np.ndarray, np.ndarray]]
"""One pair for each layer: weights of shape (inputs, outputs), and biases of shape (outputs,)."""


def new_network(sizes: Sequence[int], rng: np.random.Generator, last_scale: float = 0.1) -> Network:
    """Random layers between these widths. The last is scaled down, so outputs start near 0."""
    layers = [(rng.normal(0, n**-0.5, (n, m)), np.zeros(m)) for n, m in pairwise(sizes)]
    return [*layers[:-1], (last_scale * layers[-1][0], layers[-1][1])]


def forward(network: Network, x: np.ndarray) -> np.ndarray:
    """Map (..., inputs) to (..., outputs), with tanh after every layer but the last."""
    if type(network) is SequenceBox and type(x) is np.ndarray and _is_plain(network):
        return _as_one_operation(network, x, [])
    return _through(network, x, [])


def _through(network: Network, x: np.ndarray, inputs: list[np.ndarray]) -> np.ndarray:
    """Adds each layer's input to `inputs`."""
    *hidden, (weights, biases) = network
    for w, b in hidden:
        inputs.append(x)
        x = np.tanh(x @ w + b)
    inputs.append(x)
    return x @ weights + biases


def _is_plain(traced: Any) -> bool:
    """Whether it is matrices and their vectors, which no other gradient is following."""
    return isinstance(traced._value, list | tuple) and all(
        type(w) is type(b) is np.ndarray and w.ndim == 2 and b.shape == w.shape[1:]
        for w, b in traced._value
    )


def _backward(_result: Any, network: Network, _x: Any, inputs: list[np.ndarray]) -> Any:
    """Backpropagation, from a gradient by the outputs to one by the network."""

    def by_network(g: np.ndarray) -> Any:
        g, layers = g.reshape(-1, g.shape[-1]), []
        for i in reversed(range(len(network))):
            h = inputs[i].reshape(-1, inputs[i].shape[-1])
            layers.append(make_sequence(type(network[i]), h.T @ g, np.ones(len(g)) @ g))
            if i:
                g = np.dot(g, network[i][0].T) * (1 - h * h)
        return make_sequence(type(network), *reversed(layers))

    return by_network


# Recording a small operation takes `autograd` far longer than computing it takes NumPy.
_as_one_operation = primitive(_through)
defvjp(_as_one_operation, _backward)


def each_array(function: Callable[..., Any], *nests: Any) -> Any:
    """Apply a function to corresponding arrays of nested lists and tuples, such as networks."""
    if isinstance(nests[0], list | tuple):
        results = [each_array(function, *parts) for parts in zip(*nests, strict=True)]
        return results if isinstance(nests[0], list) else tuple(results)
    return function(*nests)


def _shapes(nest: Any, entries: list[np.ndarray]) -> Any:
    """Also adds each array's entries to the list."""
    if isinstance(nest, list | tuple):
        return [_shapes(part, entries) for part in nest]
    entries.append((array := np.asarray(nest)).ravel())
    return array.shape


class Adam:
    """Gradient descent in which each parameter moves by about `alpha` a step, whatever its scale.

    It divides a running mean of the gradient by the root of a running mean of its square.
    """

    def __init__(self, alpha: float) -> None:
        self.alpha = alpha
        self._steps = 0
        self._mean: Any = 0.0  # one vector for all the parameters, laid end to end
        self._square: Any = 0.0
        self._layout: Any = None

    def descend(self, params: Any, gradient: Any) -> Any:
        """New parameters, one step against the gradient. The old ones are left as they are."""
        entries: list[np.ndarray] = []
        layout = _shapes(gradient, entries)
        if self._steps and layout != self._layout:
            raise ValueError(
                f"This Adam has been stepping arrays of the shapes {self._layout}, and is now "
                f"given {layout}. Its running means belong to one set of parameters. "
                "With one optimiser, pass all the parameters together in every call, as a pair "
                "for example. With two, keep each to its own."
            )
        self._steps, self._layout, g = self._steps + 1, layout, np.concatenate(entries)
        self._mean = 0.9 * self._mean + 0.1 * g
        self._square = 0.999 * self._square + 0.001 * g * g
        # Both means start at zero, and this factor undoes that.
        rate = self.alpha * (1 - 0.999**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        moves, end = rate * self._mean / (np.sqrt(self._square) + 1e-8), 0

        def moved(param: Any, slope: Any) -> Any:
            nonlocal end
            slope = np.asarray(slope)
            end += slope.size
            return param - moves[end - slope.size : end].reshape(slope.shape)

        return each_array(moved, params, gradient)
