"""Speed, memory and surveys. Run each from the checkout as `python -m benchmarks.NAME`."""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the app does
