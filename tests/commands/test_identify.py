import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from replicate.commands.compare import compare
from replicate.commands.identify import identify
from replicate.data.cropping import Framing
from replicate.data.gallery import gallery_for

scenes = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[1] / "benchmarks/scenes.py")))
NAMES = ["Ann Lee", "张伟", "=SUM(A1)", "$x^$ & 5%", "Ann Wu", "Bo", "Cy", "Di"]


def photograph(row, file):
    return scenes.save(scenes.photograph(row, row, np.random.default_rng(row)), file, row % 2)


def crop(row, file):
    return scenes.save(Image.fromarray(scenes.orl()[row]), file)


def enrolled(folder, write):
    for person, name in enumerate(NAMES):
        for i in range(3):
            write(10 * person + i, folder / name / f"{i}.jpg")
    return folder


@pytest.fixture(scope="module")
def gallery(tmp_path_factory):
    return enrolled(tmp_path_factory.mktemp("all") / "my people", photograph)


def answers(out, gallery, *photos, **options):
    identify(str(gallery), list(photos), out / "out", **options)
    return pd.read_csv(max(out.glob("out/*/answers.csv")), keep_default_na=False, dtype=str)


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_a_folder_of_new_photographs(gallery, tmp_path):
    new = tmp_path / "new"
    for row, file in {
        13: "a/IMG 1.jpg",
        23: "b/IMG 1.jpg",
        33: "照片 $_$.JPG",
        390: "z.png",
    }.items():
        photograph(row, new / file)
    scenes.save(scenes.room(1), new / "room.jpg")
    (new / "notes.txt").write_text("not a photograph")
    (new / "phone.heic").write_bytes(b"\0\0\0\x18ftypheic")
    before = contents(new) | contents(gallery)
    done = subprocess.run(
        [sys.executable, "-m", "replicate", "identify", gallery, "new", gallery / "Bo/0.jpg"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    assert (done.returncode, done.stderr) == (0, "")
    for line in ("1.jpg: 张伟 (", "z.png: unknown (", "room.jpg: left out, no face found"):
        assert line in done.stdout
    folder = tmp_path / "results/identify_my_people"
    table = pd.read_csv(folder / "answers.csv", keep_default_na=False)
    assert table.nearest[[0, 1, 5, 6]].tolist() == ["张伟", "'=SUM(A1)", "$x^$ & 5%", "Bo"]
    assert (
        table.answer.tolist()
        == table.nearest.where(table.accepted, "unknown").mask(table.score == "", "").tolist()
    )
    assert table.index[table.score == ""].tolist() == [2, 3]
    assert table.note[2].startswith("cannot be read")
    assert table.note[6] == "the same image is in the gallery"
    pictures = {file.name for file in folder.glob("*.png")}
    assert pictures == {*table.picture, "contact_sheet.png"} - {""}
    assert len(pictures) == 7
    assert contents(new) | contents(gallery) == before


def test_crops_and_photographs_can_name_each_other(gallery, tmp_path):
    new = crop(13, tmp_path / "crop.png"), photograph(53, tmp_path / "photograph.jpg")
    for known in (gallery, enrolled(tmp_path / "crops", crop)):
        shutil.rmtree(tmp_path / "out", ignore_errors=True)
        assert answers(tmp_path, known, *new).answer.tolist() == ["张伟", "Bo"]


def test_loose_crops_are_cropped_again_only_to_name_whole_photographs(tmp_path):
    known = str(enrolled(tmp_path / "crops", crop))
    for new, again in (
        (crop(13, tmp_path / "a.png"), False),
        (photograph(53, tmp_path / "b.jpg"), True),
    ):
        assert (gallery_for(known, [new]).faces.framing == Framing()) == again


def test_a_named_database_is_a_gallery(tmp_path):
    table = answers(
        tmp_path, "orl", crop(13, tmp_path / "a.png"), photograph(53, tmp_path / "b.jpg")
    )
    assert table.answer.tolist() == ["2", "6"]
    assert table.note.tolist() == ["the same image is in the gallery", ""]


def test_one_file_for_each_person_in_a_zip(gallery, tmp_path):
    (tmp_path / "class").mkdir()
    for name in NAMES:
        shutil.copy(gallery / name / "0.jpg", tmp_path / "class" / f"{name}.jpg")
    known = shutil.make_archive(tmp_path / "class", "zip", tmp_path, "class")
    table = answers(tmp_path, known, photograph(43, tmp_path / "new.jpg"))
    assert (table.nearest[0], table.nearest_file[0]) == ("Ann Wu", "class/Ann Wu.jpg")


def test_nothing_is_written_over_or_among_the_photographs(tmp_path):
    known, new = enrolled(tmp_path / "crops", crop), crop(13, tmp_path / "new/1.png")
    answers(tmp_path, known, new, crop=False)
    before = contents(tmp_path)
    answers(tmp_path, known, new, crop=False)
    assert before.items() < contents(tmp_path).items()
    for out in (known / "results", new.parent):
        with pytest.raises(ValueError, match="among the photographs"):
            identify(str(known), [new.parent], out)


def test_mistakes_get_a_clear_error_and_save_nothing(tmp_path):
    known, new = enrolled(tmp_path / "crops", crop), crop(13, tmp_path / "1.png")
    (tmp_path / "empty").mkdir()
    (tmp_path / "notes.txt").write_text("text")
    for photo, message in {
        "missing.jpg": "no file or folder",
        "empty": "holds no images",
        "notes.txt": "cannot be read",
    }.items():
        with pytest.raises(ValueError, match=message):
            answers(tmp_path, known, tmp_path / photo, crop=False)
    with pytest.raises(ValueError, match="at least 3 people in the gallery, and it has 2"):
        answers(tmp_path, known, new, exclude=[f"{name}/*" for name in NAMES[2:]], crop=False)
    assert not any((tmp_path / "out").iterdir())


def test_one_photograph_in_place_of_the_people_is_called_so(tmp_path):
    new = crop(13, tmp_path / "new/1.png")
    with pytest.raises(ValueError, match=r"one photograph\. Give the gallery first"):
        answers(tmp_path, new, enrolled(tmp_path / "crops", crop))
    with pytest.raises(ValueError, match=r"It is one image\. Give a folder"):
        compare(str(new), tmp_path / "out")


def test_the_manual_names_a_cameras_files_from_python(gallery, tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "book/own_faces.md").read_text("utf-8")
    (code,) = (part for part in manual.split("```") if "Recogniser().fit" in part)
    shutil.copytree(gallery, tmp_path / "my_faces")
    scenes.save(scenes.room(1), tmp_path / "holiday/IMG_1.jpg")
    photograph(13, tmp_path / "holiday/IMG_2.jpg")
    photograph(390, tmp_path / "holiday/IMG_3.jpg")
    monkeypatch.chdir(tmp_path)
    exec(code.removeprefix("python"), names := {})
    assert names["answers"].accepted.to_dict() == {"IMG_2.jpg": True, "IMG_3.jpg": False}
    assert names["answers"].person["IMG_2.jpg"] == "张伟"
    assert list(names["new"].left_out) == ["IMG_1.jpg"]


def test_compare_crops_by_default_and_saves_what_it_left_out(gallery, tmp_path, capsys):
    folder = shutil.copytree(gallery, tmp_path / "people")
    scenes.save(scenes.room(1), folder / "Bo/room.jpg")
    rates = []
    for name, flag in (("compare_people", None), ("compare_people_2", False)):
        compare(str(folder), tmp_path, method=["recogniser"], crop=flag, repeats=2, jobs=1)
        rates.append(pd.read_csv(tmp_path / name / "ranking.csv").rate[0])
    assert rates[0] > 85 > 60 > rates[1]
    assert "no face found: 1 ('Bo/room.jpg')" in capsys.readouterr().out
    assert pd.read_csv(tmp_path / "compare_people/left_out.csv").file.tolist() == ["Bo/room.jpg"]
    assert (tmp_path / "compare_people/contact_sheet.png").exists()


@pytest.mark.parametrize(("rate", "said"), [(0.2, "set to pass about 20%"), (1e-9, "at its limit")])
def test_a_rate_that_the_threshold_cannot_reach_is_not_promised(tmp_path, capsys, rate, said):
    known = enrolled(tmp_path / "known", crop)
    answers(tmp_path, known, crop(390, tmp_path / "new.png"), false_accept_rate=rate)
    assert said in capsys.readouterr().out
