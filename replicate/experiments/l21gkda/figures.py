"""The figures, drawn from saved tables: a panel for each reading, or for each database."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from replicate.data import load_faces
from replicate.display import colour, curves, matrix, panels, show_faces
from replicate.experiments.claims import shown_rows
from replicate.experiments.l21gkda.claims import NEAR_ZERO
from replicate.experiments.l21gkda.protocols import SIZE
from replicate.experiments.l21gkda.readings import METHODS, READINGS
from replicate.experiments.study import Tables

TITLES = {
    "rates": "Rate against training size",
    "figure2": "Figure 2: rate against μ",
    "figure4": "Figure 4: the objective under the paper's iteration",
    "figure5": "Figure 5: rate against dimension",
    "ranked": "Figure 5 with the features ranked",
    "kept": "Rate against the number of images kept",
}


def _panel(ax: Any, item: str, table: pd.DataFrame) -> None:
    if item == "rates":
        shown = table[table.method.isin(METHODS)]
        curves(ax, shown, "n_train", xlabel="training images a person")
        ax.set_xticks(shown.n_train.unique())
    elif item == "figure2":
        ax.set_xscale("symlog", linthresh=1e-3, linscale=0.5)
        curves(ax, table, "mu", xlabel="μ")
        ax.set_xticks([0, 0.001, 0.01, 0.1], ["0", "0.001", "0.01", "0.1"])
    elif item == "figure4":
        share = table.objective / table.groupby("method").objective.transform("first")
        curves(ax, table.assign(share=share), "iteration", "share", ylabel="objective ÷ its first")
    elif item == "kept":
        curves(ax, table, "kept", xlabel="training images kept")
    else:
        variants = table[table.method.str.endswith("(ranked)")]  # format 1 has no readings
        if item == "ranked" and len(variants):
            table = table[table.method.isin(["Fisherfaces", "SDA"])]
            shown = pd.concat([variants, table])
        else:
            shown = table[table.method.isin(METHODS)]
        curves(ax, shown, "dimension", xlabel="features kept", ylim=(0, 100))
        ax.legend(loc="lower right", fontsize=8, borderaxespad=0.1)


def across(item: str, tables: Mapping[str, pd.DataFrame], title: str = "", **options: Any) -> Any:
    """One of the figures in ``TITLES``, with a panel for each table, three to a row.

    Of a table with several readings it draws the one that is shown. ``options`` go to ``panels``.
    """
    columns, rows = min(len(tables), 3), -(-len(tables) // 3)
    figure, axes = panels(columns, rows, title=title or TITLES[item], squeeze=False, **options)
    for ax, (name, table) in zip(axes.flat, tables.items(), strict=True):
        _panel(ax, item, shown_rows(table, READINGS))
        ax.set_title(name)
    for ax in axes.flat[1:]:
        ax.get_legend().remove()
    return figure


def under_each(table: pd.DataFrame, names: Sequence[str] = ()) -> dict[str, pd.DataFrame]:
    """A table's rows under each of the readings named, by default under all that it has."""
    names = names or [name for name in table.reading.unique() if name != "tuned"]
    return {f"“{name}”": table[table.reading == name].drop(columns="reading") for name in names}


def draw(database: str, items: Sequence[str], tables: Tables) -> dict[str, Any]:
    """These figures for one database, under every reading that their tables have."""
    drawn = {}
    for item in items:
        table = tables[item]
        parts = under_each(table) if "reading" in table else {database: table}
        bands = "; bands: ± 1 deviation" if "deviation" in table else ""
        where = f", on {database} under each reading" if "reading" in table else ""
        drawn[item] = across(item, parts, TITLES[item] + where + bands, sharey=item != "rates")
        if item == "figure5" and "reading" not in table:
            drawn["ranked"] = across("ranked", parts)
    return drawn


def pictures(tables: Tables) -> dict[str, Any]:
    """Figure 1, for ORL alone since the other databases may not be shown, and Figure 3."""
    table = tables["coefficients"]
    title = "Figure 3: a corner of each matrix, and the lengths of all its rows"
    if "reading" in table:
        title += f", under “{table.reading.iloc[0]}”"
    groups = table.assign(database=table.get("database", "ORL")).groupby("method", sort=False)
    figure, axes = panels(len(groups), 2, title=title, height=2.7, width=9, fit=True, sharey="row")
    for (above, below), (name, rows) in zip(axes.T, groups, strict=True):
        corner = rows.filter(like="column_").dropna().to_numpy()[-20:]
        heading = f"{name}, {rows.database.iloc[-1]}"
        matrix(above, corner, clip=95, title=heading, xlabel="12 columns", xticks=[], yticks=[])
        _row_lengths(below, rows)
    axes[0, 0].set_ylabel("20 rows (dark is large)")
    axes[1, 0].set_ylabel("length ÷ the longest")
    faces = load_faces("orl", size=SIZE).images[:20]
    first = show_faces(faces, title="Figure 1: two people of ORL at 32 × 32")
    return {"figure1": first, "figure3": figure}


def _row_lengths(ax: Any, rows: pd.DataFrame) -> None:
    """A line for each database. Rows of length zero lie along the foot of the plot."""
    for (database, own), dashes in zip(
        rows.groupby("database", sort=False), cycle([":", "--", "-"])
    ):
        lengths = np.sort(own.length / own.length.max())
        count = f"{database}: {np.sum(lengths < NEAR_ZERO)} of {len(lengths):,}"
        places = np.linspace(0, 100, len(lengths))
        ax.semilogy(
            places, lengths.clip(1.2e-4), dashes, color=colour(own.method.iloc[0]), label=count
        )
    ax.axhline(NEAR_ZERO, color="grey", linewidth=0.8)
    ax.set(xlabel="rows, shortest first (%)", ylim=(1e-4, 1.2))
    ax.legend(title="under the grey line", loc="lower right", fontsize=8, title_fontsize=8)
