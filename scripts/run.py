"""Sets up an environment and opens Beastwright. Any arguments go to its command line."""

import os
import subprocess
import sys

from environment import WINDOW_PACKAGES, install_project, install_system_packages, tool


def main() -> int:
    install_project(development=False)
    install_system_packages(WINDOW_PACKAGES)  # most commands run without them, so carry on either way
    command = [tool("python"), "-P", "-m", "beastwright.app", *sys.argv[1:]]
    if os.name != "nt":
        os.execv(command[0], command)
    return subprocess.run(command, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
