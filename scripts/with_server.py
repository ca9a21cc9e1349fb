"""Runs a command with PGHOST and PGDATABASE naming a throw-away server that has the extension."""

import argparse
import signal
import subprocess
import sys

from scripts.cluster import Prefix, Server


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reference", action="store_true", help="use postgresql-hll instead")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("command", nargs=argparse.REMAINDER)
    arguments = parser.parse_args()

    with Prefix() as prefix:
        if arguments.reference:
            prefix.install_reference()
        else:
            prefix.install_ours()
        with Server(prefix, dict(setting.split("=", 1) for setting in arguments.set)) as server:
            server.create_database("hll").close()
            environment = {**server.environment("hll"), "HLL_PREFIX": str(prefix.root)}
            # Ctrl-C is the command's to handle.
            signal.signal(signal.SIGINT, lambda *_: None)
            sys.exit(subprocess.call(arguments.command, env=environment, close_fds=False))


if __name__ == "__main__":
    main()
