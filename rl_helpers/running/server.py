"""A warm interpreter that forks one child for each run. It never reads a job itself.

For each line on its standard input it prints the child's process id, and then its exit code.
"""

import contextlib
import gc
import importlib
import io
import os
import pickle
import sys
from pathlib import Path
from typing import NoReturn

from rl_helpers.checking.isolation import seeded
from rl_helpers.checking.observe import materialise
from rl_helpers.running.limits import CannotRun
from rl_helpers.running.linux import die_with
from rl_helpers.running.protocol import Confinement, Exchange, Setup
from rl_helpers.running.rules import Rules, limit_resources
from rl_helpers.running.session import RECURSION_LIMIT, Session
from rl_helpers.running.shell import QuietShell, quiet_shell


class Discard(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)

    def close(self) -> None:
        pass


def serve(folder: str, parent: str) -> None:
    die_with(int(parent))
    exchange, replies = Exchange(Path(folder)), sys.stdout
    sys.stdout = Discard()
    # The lesson's modules come from their copies here, and not from a folder out of reach.
    roots = (sys.prefix, sys.base_prefix)
    libraries = [x for x in sys.path if x.startswith(roots) or x.endswith("-packages")]
    sys.path[:] = dict.fromkeys([*libraries, str(exchange.helpers), *sys.path])
    os.chdir(exchange.helpers)
    setup: Setup = pickle.loads(exchange.setup.read_bytes())
    try:
        confinement = setup.confine(exchange.scratch, exchange.helpers) if setup.confine else None
    except CannotRun as reason:
        return print(reason, file=replies, flush=True)

    shell, rules = quiet_shell(), Rules(exchange)
    for statement in [*setup.imports, "import numpy.ma"]:  # `np.unique` would, in every child
        with contextlib.suppress(Exception):  # the notebook will meet the same error, and say so
            exec(statement, {})
    for task in setup.tasks:
        materialise(pickle.loads(task).calls[0])
    gc.freeze()  # else a child's first collection would copy every page
    gc.set_threshold(20_000)  # `autograd` makes many short-lived objects, and few cycles
    gc.enable()
    print("ready", file=replies, flush=True)

    # Only Linux forks safely. Elsewhere the server is its own child, and the runner starts another.
    forks = sys.platform == "linux" and hasattr(os, "fork")
    for request in sys.stdin:
        for module in request.split():
            with contextlib.suppress(ImportError):
                importlib.import_module(module)
        gc.freeze()
        server = os.getpid()
        child = os.fork() if forks else server
        if child:
            print(child, file=replies, flush=True)
        if child in (0, server):
            _be_the_student(exchange, shell, rules, confinement, server)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), file=replies, flush=True)


def _be_the_student(
    exchange: Exchange,
    shell: QuietShell,
    rules: Rules,
    confinement: Confinement | None,
    server: int,
) -> NoReturn:
    try:
        if os.getpid() != server:
            die_with(server)
            os.setsid()  # away from the terminal
        session = Session(shell, rules, exchange)
        void = os.open(os.devnull, os.O_RDWR)
        for stream in range(3):
            os.dup2(void, stream)
        sys.stdin, sys.stdout, sys.stderr = io.StringIO(), Discard(), Discard()
        os.chdir(exchange.scratch)
        sys.path.append(str(exchange.scratch))
        sys.setrecursionlimit(RECURSION_LIMIT)
        limit_resources()
        if confinement:
            confinement.enter()
        rules.enforce()
        with seeded(0):
            session.run()
        os._exit(0)
    finally:
        os._exit(1)
