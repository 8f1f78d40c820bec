"""`rl-grade`. Commands import what they need when they run, so that each starts quickly."""

import os

# Work is shared out by process, and the arrays are small: idle threads would only spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
