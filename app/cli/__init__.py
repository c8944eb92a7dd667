"""The `beastwright` command."""

import io
import os
import sys
from collections.abc import Sequence

__all__ = ["main"]


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command line, and return its exit status."""
    # Our matrices are small and the parallelism is by process, so BLAS threads only get in the way.
    # This has to come before numpy is imported.
    for name in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(name, "1")
    from beastwright.app.cli.parser import parse
    from beastwright.app.system.error_log import capture_logging, explain
    from beastwright.core.errors import BeastwrightError

    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
        sys.stdout.reconfigure(errors="backslashreplace")  # a name in any script, on any console
    capture_logging()
    options = parse(sys.argv[1:] if arguments is None else list(arguments))
    try:
        options.run(options)
        sys.stdout.flush()
    except BeastwrightError as error:
        print("beastwright:", *str(error).splitlines(), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again at exit
        return 1
    except Exception as error:
        print("beastwright:", explain(error), file=sys.stderr)
        return 1
    return 0
