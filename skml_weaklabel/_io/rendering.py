"""Pages and tables for people to read, in which users' text stays text."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from tabulate import tabulate

from .._core.messages import printable


def render_template(package: str, name: str, /, **values: Any) -> str:
    """Fill the HTML template ``name``, from the ``templates`` folder of ``package``.

    Every value is escaped, and one that is missing is an error. The filter ``printable`` shows a
    name's control characters.
    """
    return _environment(package).get_template(name).render(values)


def text_table(
    header: Sequence[str], rows: Iterable[Sequence[str]], n_names: int = 1, style: str = "plain"
) -> str:
    """Line up cells that are already text: ``n_names`` columns to the left, the rest to the right.

    ``style`` is a table format of ``tabulate``. Escaping for its markup is left to the caller.
    """
    cells = [[printable(cell) for cell in row] for row in rows]
    alignment = ["left"] * n_names + ["right"] * (len(header) - n_names)
    return tabulate(
        cells,
        [printable(heading) for heading in header],
        tablefmt=style,
        # Or a name such as 007 would become 7, and 0.500 would lose its zeros.
        disable_numparse=True,
        # tabulate 0.9 cannot align a table that has no rows.
        colalign=alignment if cells else None,
    )


@cache
def _environment(package: str) -> Environment:
    environment = Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["printable"] = printable
    # Escapes would make a page of Greek or Chinese texts two or three times as large.
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False}
    return environment
