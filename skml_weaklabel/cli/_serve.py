"""The ``serve`` command."""

import argparse
from pathlib import Path

from .. import web
from . import _flags as flags

SUMMARY = "Tag rows over HTTP with a model file."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, help="a model file that train wrote")
    add("--host", default=web.HOST, help="the address to listen on (default: %(default)s)")
    add("--port", type=int, default=web.PORT, help="0 for any free one (default: %(default)s)")
    add(
        "--allow-host",
        type=flags.comma_list,
        action="extend",
        metavar="NAME",
        help="also answer requests for this name, such as a reverse proxy's; * for all",
    )
    add("--precision", type=float, metavar="P", help="the precision for requests that name none")
    add("--embed", metavar="MODEL", help="the embedding model, if train was given one")
    flags.add_guide_check_flag(parser)
    add("--decimal", choices=[".", ","], metavar="SIGN", help="the decimal mark in strings: . or ,")
    add("--date-order", choices=["day-first", "month-first"], help="how to read 01/02/2024")
    limits = parser.add_argument_group("the most that one request may hold")
    for flag, default, what in [
        ("--max-bytes", web.MAX_BYTES, "bytes"),
        ("--max-rows", web.MAX_ROWS, "rows"),
        ("--max-explained-rows", web.MAX_EXPLAINED_ROWS, "rows with explain"),
    ]:
        limits.add_argument(
            flag, type=int, default=default, metavar="N", help=f"{what} (default: %(default)s)"
        )


def run(options: flags.Options) -> None:
    def say_ready(url: str) -> None:
        # A program that started the server waits for this line on a pipe.
        print(f"Serving {options['model']} at {url}", flush=True)
        print(f"POST rows to {url}/predict, or try it at {url}/docs. Ctrl-C stops it.", flush=True)

    web.serve(**options, on_ready=say_ready)
