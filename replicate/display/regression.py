"""What a row-sparse model keeps, the regions that it draws, and its verdicts by database."""

from collections.abc import Callable, Mapping
from html import escape
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from replicate.display.canvas import CLASS_COLOURS
from replicate.display.plots import points, tile
from replicate.display.tables import RichOutput
from replicate.display.verdicts import badge, measured


def regions(ax: Axes, predict: Callable[[Any], Any], X: Any, y: Any, kept: Any) -> None:
    """Points in the plane, those ``kept`` ringed, over the class (from 0) predicted everywhere."""
    axis = np.linspace(X.min() - 0.3, X.max() + 0.3, 90)
    grid = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    levels = np.arange(y.max() + 2) - 0.5
    shades = CLASS_COLOURS[: y.max() + 1]
    ax.contourf(axis, axis, predict(grid).reshape(90, 90), levels, colors=shades, alpha=0.15)
    points(ax, X, y)
    ax.scatter(X[kept, 0], X[kept, 1], 70, facecolors="none", edgecolors="black", linewidths=0.9)
    ax.set_aspect("equal", adjustable="box")
    ax.set(xlabel="$x_1$", ylabel="$x_2$")


def faces_kept(ax: Axes, images: Any, kept: Any, columns: int, title: str = "") -> None:
    """Images in rows of ``columns``, with all but those ``kept`` washed out."""
    shown = 0.85 + 0.15 * images
    shown[kept] = images[kept]
    height, width = images.shape[1:]
    sheet = shown.reshape(-1, columns, height, width).swapaxes(1, 2).reshape(-1, columns * width)
    tile(ax, sheet, title, (0, 1))


def pixels_kept(ax: Axes, image: Any, lengths: Any, title: str = "") -> None:
    """A pale face, with each pixel that is used in orange: the darker, the longer its row."""
    tile(ax, image, title, (-0.6, 0.8))
    used = np.ma.masked_equal(np.reshape(lengths, image.shape), 0)
    ax.imshow(used, cmap="Oranges", vmin=-0.5 * used.max(), vmax=used.max())


def side_by_side(verdicts: Mapping[str, pd.DataFrame], prefix: str = "") -> RichOutput:
    """The same claims' verdicts, with a column for each database. "tuned_" gives the tuned ones."""
    judged = {
        name: table.set_index(table.claim.str.removesuffix(f" on {name}")).dropna(
            subset=prefix + "verdict"
        )
        for name, table in verdicts.items()
    }
    plain = pd.DataFrame({name: table[prefix + "verdict"] for name, table in judged.items()})
    left = 'style="text-align:left;vertical-align:top"'
    html = "".join(f"<th {left}>{escape(head)}</th>" for head in ["Claim", *judged])
    html = f"<thead><tr>{html}</tr></thead>"
    for claim in plain.index:
        html += f"<tr><td {left}>{escape(claim)}</td>"
        for name, table in judged.items():
            cell = _brief_verdict(table.loc[claim], prefix)
            html += f'<td data-label="{escape(name)}" {left}>{cell}</td>'
        html += "</tr>"
    return RichOutput(f'<table class="dataframe verdicts">{html}</table>', plain.to_string())


def _brief_verdict(row: Any, prefix: str) -> str:
    """A badge, the choice that it depends on, and the lead: tuned, or its range over readings."""
    if prefix:
        lines = [measured(row, prefix)]
    else:
        lines = [f"the {row.depends_on}"] if pd.notna(row.depends_on) else []
        lines += [f"{row.least:+z.1f} to {row.most:+z.1f}"] if pd.notna(row.least) else []
    small = (f"<small>{escape(line)}</small>" for line in lines)
    return "<br>".join([badge(row[prefix + "verdict"]), *small])
