"""Options that several commands share."""

from typing import Annotated

import typer


def _some(jobs: int) -> int:
    if jobs == 0:
        raise ValueError("--jobs must be a number of fits to run at once, or -1 for one a core.")
    return jobs


Jobs = Annotated[int, typer.Option(help="Fits to run at once; -1 is one a core.", callback=_some)]
