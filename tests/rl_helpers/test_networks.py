import autograd.numpy as anp
import numpy as np
import pytest
from autograd import grad, make_jvp, value_and_grad
from autograd.misc import flatten
from autograd.test_util import check_grads

from rl_helpers.lqr import quadratic_critic
from rl_helpers.networks import Adam, each_array, forward, new_network


def by_layers(network, x):
    for w, b in network[:-1]:
        x = np.tanh(x @ w + b)
    return x @ network[-1][0] + network[-1][1]


def assert_same(got, expected):
    assert repr(each_array(np.shape, got)) == repr(each_array(np.shape, expected))
    assert flatten(got)[0] == pytest.approx(flatten(expected)[0], rel=1e-10, abs=1e-12)


@pytest.mark.parametrize("batch", [(), (5,), (2, 5)])
@pytest.mark.parametrize("sizes", [[3, 2], [3, 4, 1], [3, 4, 6, 2]])
@pytest.mark.parametrize("spelt", [list, tuple, lambda layers: [*map(list, layers)]])
def test_a_networks_gradient_is_that_of_its_layers(sizes, batch, spelt):
    rng = np.random.default_rng(0)
    network, x = spelt(new_network(sizes, rng, 1)), rng.normal(size=(*batch, 3))

    def gradient(run):
        return grad(lambda n: np.sum(np.sin(run(n, x)) * run(n, 2 * x)) + n[0][1][0])(network)

    assert_same(gradient(forward), gradient(by_layers))


def test_gradients_of_gradients_go_through_a_network():
    rng = np.random.default_rng(1)
    network, x = new_network([3, 4, 2], rng, 1), rng.normal(size=(5, 3))

    def gradients(run):
        def steepness(network, x, scale):
            slope = grad(lambda n: np.sum(np.sin(scale * run(n, x))))(network)
            return np.sum(slope[0][0] ** 2) + np.sum(slope[1][1] ** 2)

        return [grad(steepness, i)(network, x, 1.5) for i in range(3)]

    assert_same(gradients(forward), gradients(by_layers))


def test_a_layer_may_share_one_bias():
    network, x = [(np.ones((3, 2)), np.ones(1))], np.arange(6.0).reshape(2, 3)
    assert grad(lambda n: np.sum(forward(n, x)))(network)[0][1].tolist() == [4]


@pytest.mark.parametrize("shapes", [[(4,), (4,)], [(), ()], [(3, 1), (4,)]])
def test_the_quadratic_critics_derivatives(shapes):
    rng = np.random.default_rng(2)
    arguments = rng.normal(size=3), *(rng.normal(size=shape) for shape in shapes)
    for i in range(3):
        check_grads(quadratic_critic, i, modes=["rev"], order=2)(*arguments)


def test_adam_steps_each_entry_as_if_it_were_alone():
    rng = np.random.default_rng(3)
    params = 1.0, new_network([2, 3, 1], rng)
    together, (vector, nested) = Adam(0.1), flatten(params)
    mean = square = 0
    for t in (1, 2, 3):
        g = rng.normal(size=vector.size)
        params = together.descend(params, nested(g))
        mean, square = 0.9 * mean + 0.1 * g, 0.999 * square + 0.001 * g**2
        vector = vector - 0.1 * mean / (1 - 0.9**t) / np.sqrt(square / (1 - 0.999**t))
    assert isinstance(params[0], float)
    assert flatten(params)[0] == pytest.approx(vector, abs=1e-5)


@pytest.mark.parametrize("name", ["sum", "mean"])
@pytest.mark.parametrize(
    "options",
    [{}, {"axis": 0}, {"axis": -1, "keepdims": True}, {"keepdims": True}, {"axis": (0, -1)}],
)
def test_sums_and_means_have_autograds_own_values_and_derivatives(name, options):
    x = np.random.default_rng(4).normal(size=(2, 3, 4))

    def derivatives(library):
        def f(x):
            reduced = getattr(library, name)(x**2, **options)
            return anp.sum(anp.sin(reduced) * x[0, 0, 0]) + getattr(library, name)(x[0, 0], 0)

        second = grad(lambda x: anp.sum(grad(f)(x) ** 2))(x)
        return [*value_and_grad(f)(x), second, make_jvp(f)(x)(x)[1]]

    assert_same(derivatives(np), derivatives(anp))
