"""Name photographs by a gallery, with the ``Recogniser``."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

from replicate.data.cropping import listed
from replicate.data.gallery import Gallery, Probe
from replicate.display.canvas import png, style
from replicate.display.matches import match_picture
from replicate.experiments.crops import save_crops
from replicate.experiments.export import export
from replicate.files import new_folder, plain_name, write_whole
from replicate.methods.recogniser import FEWEST_PEOPLE, HIGHEST, Recogniser

UNKNOWN = "unknown"


@dataclass(frozen=True, repr=False)
class Identification:
    """A row of ``table`` for each probe. ``matches`` maps it to its nearest row of the gallery."""

    table: pd.DataFrame
    notes: list[str]
    threshold: float
    gallery: Gallery
    probes: list[Probe]
    matches: dict[int, int]

    def __repr__(self) -> str:
        lines = [*self.notes, ""]
        for _, row in self.table.iterrows():
            said = f"{row.answer} (score {row.score:.2f})" if row.answer else "left out"
            lines.append(f"{row.file}: {said}" + (f", {row.note}" if row.note else ""))
        return "\n".join(map(_printable, lines))

    def save(self, out: str | os.PathLike[str] = "results") -> Path:
        """Write the answers and pictures to a new folder inside ``out``, and return its path."""
        faces = self.gallery.faces
        folder = new_folder(out, f"identify_{plain_name(faces.name)}")
        export(self.table, folder / "answers.csv")
        write_whole(folder / "report.txt", f"{self}\n".encode())
        originals = self.gallery.thumbnails(set(self.matches.values()))
        with style():
            save_crops(faces, folder)
            for i, probe in enumerate(tqdm(self.probes, "Drawing", leave=False, disable=None)):
                if probe.thumbnail is None:
                    continue
                row, name = self.table.iloc[i], Path(probe.file).name
                title, pictures = f"Left out: {probe.problem}", [(name, probe.thumbnail)]
                if (match := self.matches.get(i)) is not None:
                    side = "above" if row.accepted else "not above"
                    title = f"{row.answer}: score {row.score:.2f}, {side} {self.threshold:.2f}"
                    pictures += [("its face", probe.face)]
                    pictures += [("match" if row.accepted else "nearest", faces.images[match])]
                    pictures += [(row.nearest_file, originals.get(match, faces.images[match]))]
                captioned = [(_printable(caption), image) for caption, image in pictures]
                write_whole(folder / row.picture, png(match_picture(_printable(title), captioned)))
        return folder


def identify(
    gallery: Gallery, photos: Iterable[Probe], false_accept_rate: float = 0.05
) -> Identification:
    """Enrol the whole gallery, and name each photograph that scores above a stranger's."""
    faces = gallery.faces
    if len(people := pd.unique(faces.labels)) < FEWEST_PEOPLE:
        raise ValueError(
            f"Telling strangers apart needs at least {FEWEST_PEOPLE} people in the gallery, and it "
            f"has {len(people)}: {listed(people)}. {' '.join(faces.notes)}".strip()
        )
    model = Recogniser(false_accept_rate).fit(faces.images, faces.labels)
    probes = list(tqdm(photos, "Finding faces", leave=False, disable=None))
    if all(probe.thumbnail is None for probe in probes):
        raise ValueError(f"{probes[0].file!r} {probes[0].problem}.")

    stored = faces.meta.get("row", faces.meta.index)
    files = faces.meta.get(
        "file", [f"{p}, image {r}" for p, r in zip(faces.labels, stored, strict=True)]
    )
    shown = {i: probe.face for i, probe in enumerate(probes) if probe.face is not None}
    matches = {}
    blank = {"answer": "", "accepted": False, "score": np.nan, "nearest": "", "nearest_file": ""}
    rows = [{"file": probe.file, **blank, "note": probe.problem} for probe in probes]
    found = zip(*model.match(np.array(list(shown.values()))), strict=True) if shown else ()
    for (i, face), (match, score) in zip(shown.items(), found, strict=True):
        matches[i] = int(match)
        person, accepted = str(faces.labels[match]), bool(score > model.threshold_)
        rows[i] |= {"answer": person if accepted else UNKNOWN, "accepted": accepted, "score": score}
        rows[i] |= {"nearest": person, "nearest_file": files[match]}
        if np.array_equal(face, faces.images[match]):
            rows[i]["note"] = "the same image is in the gallery"
    for i, probe in enumerate(probes):  # numbered, since two folders may hold one name
        name = f"{i + 1:0{len(str(len(probes)))}}_{plain_name(Path(probe.file).stem)}.png"
        rows[i]["picture"] = "" if probe.thumbnail is None else name

    notes = [f"The gallery {repr(faces).strip('<>').partition(' ')[2]}", *faces.notes]
    passes = (
        "set to pass about" if model.threshold_ < HIGHEST else "at its limit, and may pass over"
    )
    notes.append(
        f"A score above {model.threshold_:.2f} is accepted. This threshold is {passes} "
        f"{100 * false_accept_rate:g}% of the photographs of strangers."
    )
    return Identification(pd.DataFrame(rows), notes, model.threshold_, gallery, probes, matches)


def _printable(text: str) -> str:
    """A user's name with any control character, or byte that is no letter, spelled out."""
    return "".join(c if c.isprintable() or c in "\xa0\u3000" else ascii(c)[1:-1] for c in text)
