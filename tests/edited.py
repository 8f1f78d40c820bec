"""Try a changed reference solution on its exercise's visible check."""

from grading.authoring.checks import try_out
from grading.authoring.installed import load
from rl_helpers.checking import store


def verdict_on_edit(name, edit):
    check = store.find(name)
    return try_out(load(check.lesson), check, edit)


def finding_on(name, edit):
    return verdict_on_edit(name, edit).finding
