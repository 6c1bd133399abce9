"""Verdicts on claims, as HTML for a notebook or as lines for a terminal."""

from html import escape
from textwrap import fill
from typing import Any, NamedTuple

import pandas as pd

from replicate.display.tables import RichOutput


class Look(NamedTuple):
    """How a verdict is marked, so that it can be told without colour too."""

    mark: str
    ink: str
    paper: str
    group: str  # in a summary


LOOKS = {
    "supported": Look("✓", "#00543D", "#C9EBDD", "Holds"),
    "depends on a reading": Look("◐", "#004A75", "#D3E7F7", "Depends on a reading"),
    "inconclusive": Look("?", "#333333", "#E8E8E8", "Not shown"),
    "not reproduced on our copy": Look("≠", "#6B3500", "#FBDFB8", "Goes against"),
    "contradicted": Look("✗", "#FFFFFF", "#A83A00", "Goes against"),
}
GROUPS = list(dict.fromkeys(look.group for look in LOOKS.values()))
_LEFT = ' style="text-align:left;vertical-align:top"'


def _text(row: Any, column: str) -> str:
    """A cell's text. It is empty where the cell is, or where an older table lacks the column."""
    value = row.get(column)
    return "" if pd.isna(value) else str(value)


def measured(row: Any, prefix: str = "") -> str:
    """A verdict's measurement with its interval, such as "0.25 [-0.40, 0.90]", or nothing."""
    ours, low, high = (row[prefix + name] for name in ("ours", "low", "high"))
    if pd.isna(ours):
        return ""
    return f"{ours:z.2f}" + ("" if pd.isna(low) else f" [{low:z.2f}, {high:z.2f}]")


def condition(row: Any, prefix: str = "") -> str:
    """What a verdict depends on, as "the scaling: holds with “literal”", or nothing."""
    choice = _text(row, prefix + "depends_on")
    return choice and f"the {choice}: holds with {row[prefix + 'holds_with']}"


def reasons(row: Any, prefix: str = "") -> list[str]:
    """The sentences that say why a claim has its verdict."""
    depends, reading = condition(row, prefix), _text(row, prefix + "reading")
    value, note = measured(row, prefix), _text(row, prefix + "note")
    seen = " ".join(filter(None, [value and f"{value}.", note]))
    sentences = [depends and f"It turns on {depends}.", seen]
    if reading and seen:
        sentences[1] = f"Under “{reading}”: {seen}"
    least, most = row.get(prefix + "least"), row.get(prefix + "most")
    if pd.notna(least) and f"{least:z.2f}" != f"{most:z.2f}":
        sentences.append(f"Over the readings: {least:z.2f} to {most:z.2f}.")
    return [sentence for sentence in sentences if sentence]


def badge(verdict: str) -> str:
    """A verdict's name as HTML, with its mark and colours."""
    look = LOOKS[verdict]
    style = f"background:{look.paper};color:{look.ink};padding:1px 6px;border-radius:4px"
    return f'<span style="{style}">{look.mark}&nbsp;{verdict}</span>'


def verdict_cell(row: Any, prefix: str = "") -> str:
    """One verdict as HTML: a badge, and the reasons."""
    if not (verdict := _text(row, prefix + "verdict")):
        return "–"
    lines = [f"<small>{escape(reason)}</small>" for reason in reasons(row, prefix)]
    return "<br>".join([badge(verdict), *lines])


def show_verdicts(verdicts: pd.DataFrame) -> RichOutput:
    """Claims, the paper's values, and our verdicts with their reasons and 95% intervals."""
    heads = {"": "Under the paper's protocol", "tuned_": "Tuned on training data"}
    if "your_verdict" in verdicts:
        heads["your_"] = "On your machine"
    html = "".join(f"<th{_LEFT}>{head}</th>" for head in ("Claim", *heads.values()))
    html = f"<thead><tr>{html}</tr></thead>"
    for _, row in verdicts.iterrows():
        paper = "" if pd.isna(row["paper"]) else f"<br><small>Paper: {row['paper']:z.2f}</small>"
        html += f"<tr><td{_LEFT}>{escape(row['claim'])}{paper}</td>"
        for prefix, head in heads.items():
            html += f'<td data-label="{head}"{_LEFT}>{verdict_cell(row, prefix)}</td>'
        html += "</tr>"
    return RichOutput(f'<table class="dataframe verdicts">{html}</table>', verdict_lines(verdicts))


def verdict_lines(verdicts: pd.DataFrame) -> str:
    """The same in plain text."""
    lines = []
    for _, row in verdicts.iterrows():
        study = _text(row, "study")
        lines.append(f"  - {row['claim']}" + (study and f" (study: {study})"))
        paper = [] if pd.isna(row["paper"]) else [f"Paper: {row['paper']:z.2f}."]
        for prefix, head in (
            ("", ""),
            ("tuned_", "tuned on training data: "),
            ("your_", "yours: "),
        ):
            if verdict := _text(row, prefix + "verdict"):
                words = [f"{head}{verdict}.", *reasons(row, prefix), *([] if prefix else paper)]
                lines.append(
                    fill(" ".join(words), 100, initial_indent=" " * 6, subsequent_indent=" " * 8)
                )
    return "\n".join(lines)


def summary_lines(verdicts: pd.DataFrame) -> str:
    """A line for each claim: its verdict, and what that depends on."""
    lines = []
    for verdict, look in LOOKS.items():
        for _, row in verdicts[verdicts.verdict == verdict].iterrows():
            choice = _text(row, "depends_on")
            lines.append(
                f"  {look.mark} {row['claim']}: {f'depends on the {choice}' if choice else verdict}"
            )
    return "\n".join(lines)
