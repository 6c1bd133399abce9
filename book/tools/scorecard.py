"""Write the verdicts into the README, the scorecard and the evidence pages, from the record.

Run ``python book/tools/scorecard.py``. The pages are committed as plain Markdown, so that they read
the same in JupyterLab, on a git host and on the site.
"""

import json
import re
import tomllib
from pathlib import Path
from typing import Any

import pandas as pd
from pages import markdown

from replicate.display.verdicts import GROUPS, LOOKS, measured, reasons
from replicate.experiments.record import RECORDED, Record, load_record
from replicate.experiments.study import PAPERS, REPLICATIONS, Study, load_paper
from replicate.files import write_whole

ROOT = RECORDED.parent
LESSONS = {file.stem[3:]: f"notebooks/{file.name}" for file in ROOT.glob("notebooks/*.ipynb")}
HOLDS = tomllib.loads(Path(__file__).with_name("files.toml").read_text("utf-8"))


def table(heads: list[str], rows: list[list[str]]) -> str:
    """These rows as a table in Markdown."""
    return markdown(pd.DataFrame(rows, columns=heads))


def short_name(paper: str) -> str:
    """A paper's title up to its colon."""
    return load_paper(paper).title.partition(":")[0]


def marked(verdict: str) -> str:
    """A verdict with its mark."""
    return f"{LOOKS[verdict].mark} {verdict}"


def summary() -> str:
    """Each paper's central claims, word for word, grouped by their verdicts."""
    rows = []
    for paper in REPLICATIONS:
        claims = load_record(paper).verdicts().query("central")
        readings = load_record(paper).by_reading()
        name = f"**[{short_name(paper)}]({LESSONS[paper]})**"
        for group in GROUPS:
            texts = [
                row.claim + _in_brief(row, readings.verdict[readings.claim == row.claim])
                for row in claims.itertuples()
                if LOOKS[row.verdict].group == group
            ]
            if texts:
                listed = "<br>".join(f"• {text}" for text in texts)
                rows.append([name, group.removesuffix(" on a reading"), listed])
                name = ""
    verdicts = pd.concat(load_record(paper).verdicts() for paper in REPLICATIONS)
    tuned = verdicts.query("central").tuned_verdict
    return (
        table(
            ["Paper", "Verdict", "Central claims (*readings that support each; what decides*)"],
            rows,
        )
        + f"\n\nOf these, {tuned.count()} can be judged again with every method tuned on its"
        + f" training images. Then the {sum(tuned == 'supported')} with a ✓ hold."
    )


def _in_brief(claim: Any, verdicts: pd.Series) -> str:
    """How many readings support a claim, what decides that, and whether it survives tuning."""
    tick = " ✓" if claim.tuned_verdict == "supported" else ""
    if pd.isna(claim.depends_on):
        return tick
    return f" (*{sum(verdicts == 'supported')} of {len(verdicts)}; the {claim.depends_on}*){tick}"


def scorecard() -> str:
    """The central claims of every paper, then the others, then the studies that judge none."""
    text = ""
    for central, heading in ((True, "The central claims"), (False, "The other claims")):
        text += f"## {heading}\n\n"
        for paper in REPLICATIONS:
            verdicts = load_record(paper).verdicts()
            rows = [_row(paper, row) for _, row in verdicts[verdicts.central == central].iterrows()]
            heads = ["Claim", "Verdict", "Why", "Tuned on training data"]
            link = f"[{load_paper(paper).title}](../{LESSONS[paper]})"
            text += f'<div class="scorecard">\n\n**{link}**\n\n'
            text += f"{table(heads, rows)}\n\n</div>\n\n"
    text += "## Every study\n\nEach page has a study's figures and files.\n\n"
    for paper in PAPERS:
        links = [f"[{s.name}](evidence/{paper}_{s.name}.md)" for s in load_paper(paper).studies]
        text += f"- {short_name(paper)}: {', '.join(links)}\n"
    return text.rstrip()


def _row(paper: str, row: pd.Series) -> list[str]:
    section = "claims-without-a-figure" if pd.isna(row.figure) else f"figure-{row.figure}"
    printed = [] if pd.isna(row.paper) else [f"The paper has {row.paper:.2f}."]
    tuned = "–" if pd.isna(row.tuned_verdict) else marked(row.tuned_verdict)
    return [
        f"[{row.claim}](evidence/{paper}_{row.study}.md#{section})",
        marked(row.verdict),
        " ".join(reasons(row) + printed),
        f"{tuned} {measured(row, 'tuned_')}".strip(),
    ]


def evidence(paper: str, study: Study, record: Record) -> str:
    """A study's figures, each with the claims that it backs; then its files and its data."""
    folder, path = record.folders[study.name], f"../../figures/{paper}/{study.name}"
    about = json.loads((folder / "provenance.json").read_text("utf-8"))
    claims = record.verdicts(study.name)
    text = f"# {short_name(paper)}. {study.title}\n\n"
    text += f"Evidence on *{load_paper(paper).title}*, for [its lesson](../../{LESSONS[paper]})"
    text += " and [the scorecard](../scorecard.md)."
    text += " The [errata](../errata.md) describe the readings.\n\n" if len(claims) else "\n\n"
    for name, caption in record.captions(study.name).items():
        alt = re.sub(r"[][]", "", caption)
        text += f"## Figure `{name}`\n\n![{alt}]({path}/{name}.png)\n\n"
        text += _claims(claims[claims.figure == name], record, path) if len(claims) else ""
    if len(claims) and claims.figure.isna().any():
        text += (
            f"## Claims without a figure\n\n{_claims(claims[claims.figure.isna()], record, path)}"
        )
    files = [*(f"{name}.csv" for name in about["tables"]), "provenance.json"]
    rows = [[f"[{name}]({path}/{name})", held_in(paper, study.name, name)] for name in files]
    databases = ", ".join(f"`{name}`" for name in study.databases) or "constructed data"
    text += f"## Files\n\n{table(['File', 'Holds'], rows)}\n\n"
    text += f"It runs on {databases}. To compute it again and compare with these files:\n\n"
    return text + f"```sh\npython -m replicate run {paper} --only {study.name}\n```\n"


def held_in(paper: str, study: str, file: str) -> str:
    """What a study's file holds: the first of "study/file", the paper's "file" and anyone's."""
    name, own = Path(file).stem, HOLDS.get(paper, {})
    return str(own.get(f"{study}/{name}") or own.get(name) or HOLDS["any"][name])


def _claims(claims: pd.DataFrame, record: Record, path: str) -> str:
    """Each claim under each reading."""
    text = ""
    for claim in claims.itertuples():
        each = record.by_reading(claim.study).query("number == @claim.number").fillna({"note": ""})
        rows = [
            [row.reading, marked(row.verdict), f"{measured(row)} {row.note}".strip()]
            for _, row in each.iterrows()
        ]
        text += f"**{claim.claim}**: {marked(claim.verdict)}. It is number {claim.number} in "
        text += f"[by_reading.csv]({path}/by_reading.csv), and rests on "
        text += f"[{claim.table}.csv]({path}/{claim.table}.csv).\n\n"
        text += f"{table(['Reading', 'Verdict', 'Measured'], rows)}\n\n"
    return text


def with_block(file: Path, name: str, block: str) -> str:
    """A page's text, with this between its two comments of that name."""
    before, start, rest = file.read_text("utf-8").partition(f"<!-- {name} -->\n")
    return f"{before}{start}\n{block}\n\n{rest[rest.index(f'<!-- /{name} -->') :]}"


def pages() -> dict[Path, str]:
    """The text of each page that the record fills in."""
    readme, card = ROOT / "README.md", ROOT / "book" / "scorecard.md"
    texts = {readme: with_block(readme, "verdicts", summary())}
    texts[card] = with_block(card, "scorecard", scorecard())
    for paper in PAPERS:
        for study in load_paper(paper).studies:
            page = ROOT / "book" / "evidence" / f"{paper}_{study.name}.md"
            texts[page] = evidence(paper, study, load_record(paper))
    return texts


if __name__ == "__main__":
    (ROOT / "book" / "evidence").mkdir(exist_ok=True)
    for page, text in pages().items():
        write_whole(page, text.encode())
