"""What can be read from the committed notebooks. `test_lessons.py` runs them."""

import ast
import json
import re
import symtable
from collections import defaultdict
from pathlib import Path

import nbformat
import pytest

from replicate.exercises import UNTRIED

ROOT = Path(__file__).parents[1]
with pytest.MonkeyPatch.context() as patch:
    patch.syspath_prepend(ROOT / "book" / "tools")
    from freezing import AsGenerators

TAGS = {"imports", "plot", "guard", "timing", "hide-cell", "nbval-check-output"}
EXERCISE_TAGS = {"exercise", "in-page", "setup", "check", "solution"}


@pytest.fixture(params=sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda file: file.stem)
def file(request):
    return request.param


@pytest.fixture
def cells(file):
    return nbformat.read(file, 4).cells


def tags(cell):
    return set(cell.metadata.get("tags", []))


def code(cells, tag=None):
    return [c for c in cells if c.cell_type == "code" and (tag is None or tag in tags(c))]


def nodes(cell, kind):
    return [node for node in ast.walk(ast.parse(cell.source)) if isinstance(node, kind)]


def exercises(cells):
    """The cells of each exercise, by its number."""
    groups = {}
    for cell in cells:
        heading = re.search(r"^#+ Exercise (\d+)", cell.source, re.MULTILINE)
        if heading and "exercise" in tags(cell):
            group = groups[heading[1]] = []
        if groups and tags(cell) & EXERCISE_TAGS:
            group.append(cell)
    return groups


def guards(cell):
    """Each `with guard(sentence)` block of a cell, as its sentence and its node."""
    calls = [(block.items[0].context_expr, block) for block in nodes(cell, ast.With)]
    return [(c.args[0], block) for c, block in calls if ast.unparse(c).startswith("guard(")]


def names(cell):
    """The global names that a cell binds, and those that it reads before it has bound them."""
    bound, read = set(), set()
    for statement in ast.parse(cell.source).body:
        # As generators, comprehensions have a scope of their own in every version of Python.
        top = symtable.symtable(ast.unparse(AsGenerators().visit(statement)), "cell", "exec")
        binds = {s.get_name() for s in top.get_symbols() if s.is_assigned() or s.is_imported()}
        reads, scopes = set(), [top]
        for scope in scopes:
            scopes += scope.get_children()
            reads |= {
                s.get_name() for s in scope.get_symbols() if s.is_global() and s.is_referenced()
            }
        if isinstance(statement, ast.AugAssign):
            reads |= binds
        elif not isinstance(statement, ast.Assign):  # a loop or a block binds, and then reads
            reads -= binds
        read |= reads - bound
        bound |= binds
    return bound, read


def test_committed_executed_small_and_without_widget_state(file, cells):
    assert file.stat().st_size < 2e6
    assert [cell.execution_count for cell in code(cells)] == list(range(1, len(code(cells)) + 1))
    assert "widgets" not in nbformat.read(file, 4).metadata
    for output in (output for cell in code(cells) for output in cell.outputs):
        assert output.output_type != "error"
        assert output.get("name") != "stderr"
        assert not any("widget" in kind for kind in output.get("data", {}))
        text = json.dumps([output.get("text"), output.get("data", {}).get("text/plain")])
        assert not re.search(r"site-packages|(?<![\w.])/(home|root|work|tmp|Users)/", text)


def test_committed_outputs_neither_praise_a_stub_nor_give_an_answer(cells):
    for cell in code(cells, "check"):
        assert [output.text.split(".")[0] for output in cell.outputs] == [UNTRIED], cell.source
    for cell in code(cells, "solution") + code(cells, "setup"):
        assert not cell.outputs, cell.source


def test_committed_pictures_have_alt_text(cells):
    for cell in code(cells):
        for output in (o for o in cell.outputs if "image/png" in o.get("data", {})):
            alt = cell.metadata.get("alt") or output.metadata.get("image/png", {}).get("alt", "")
            assert len(alt.split()) >= 4, cell.source


def test_links_lead_to_files(file, cells):
    text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    targets = re.findall(r"\]\(((?:\.\./|0\d_)[^)#]*)", text)
    assert targets
    assert [target for target in targets if not (file.parent / target).exists()] == []


def test_tags_are_known_and_the_imports_start_the_lesson(cells):
    assert set().union(*map(tags, cells)) <= TAGS | EXERCISE_TAGS
    assert "start_lesson()" in code(cells, "imports")[0].source


def test_a_name_that_passes_between_cells_is_bound_once(cells):
    binders, shared = defaultdict(list), set()
    for cell in code(cells):
        bound, read = names(cell)
        shared |= read
        for name in bound:
            binders[name].append(cell.source.splitlines()[0])
    reused = {name: binders[name] for name in sorted(shared) if len(binders[name]) > 1}
    assert not reused, json.dumps(reused, indent=1, ensure_ascii=False)


def test_every_assert_is_in_a_guard_or_has_a_hint(cells):
    for cell in code(cells):
        guarded = {line for _, b in guards(cell) for line in range(b.lineno, b.end_lineno + 1)}
        for node in nodes(cell, ast.Assert):
            hinted = node.msg and tags(cell) & {"check", "setup"}
            assert hinted or node.lineno in guarded, ast.unparse(node)


def test_folded_guards_quote_the_lesson(cells):
    def plain(text):
        return " ".join(re.sub(r"[*`$]", "", text).lower().split())

    texts = [cell.source for cell in cells if cell.cell_type == "markdown"]
    quotes = []
    for cell in code(cells):
        own = [s.value for s, _ in guards(cell) if isinstance(s, ast.Constant)]
        strings = [node.value for node in nodes(cell, ast.Constant) if isinstance(node.value, str)]
        for sentence in own:
            strings.remove(sentence)
        texts += strings
        quotes += own if tags(cell) & {"guard", "plot"} else []
    lesson = plain(" ".join(texts))
    assert [quote for quote in quotes if plain(quote) not in lesson] == []


def test_at_least_five_exercises_all_with_folded_solutions(cells):
    assert len(exercises(cells)) >= 5
    for group in exercises(cells).values():
        solutions = [cell for cell in group if "solution" in tags(cell)]
        assert solutions, group[0].source
        for cell in solutions:
            folded = cell.metadata.get("jupyter", {}).get("source_hidden")
            assert folded or cell.source.startswith("<details>")
            # JupyterLab shows a folded cell's first line.
            assert cell.source.startswith(("<details>", "def ", "class ", "#")), cell.source


def test_a_code_exercise_has_one_check_and_a_solution_under_another_name(cells):
    for number, group in exercises(cells).items():
        if code(group, "exercise"):
            (check,) = code(group, "check")
            (function,) = ast.parse(check.source).body
            assert function.name == f"exercise_{number}"
            assert "print(" not in check.source
            solutions = code(group[group.index(check) :], "solution")
            assert any(f"verify(exercise_{number}," in cell.source for cell in solutions)
        for cell in code(group, "solution"):
            assert all(name.startswith(f"solution_{number}") for name in names(cell)[0]), (
                cell.source
            )


def test_two_exercises_and_over_half_run_in_the_page(cells):
    in_page = [cell for cell in code(cells, "exercise") if "in-page" in tags(cell)]
    assert len(in_page) >= 2
    assert len(in_page) >= len(code(cells, "check")) / 2


def test_only_solution_cells_mention_the_worked_solutions(cells):
    mention = r"(?i)(worked|folded|its|their|the exercise's) solutions?\b.{0,20}(fold|below|click)"
    mention += (
        r"|(worked|folded) solution|solutions? (is|are) folded|solution_\d|solution (of|to) Ex"
    )
    told = [c.source for c in cells if "solution" not in tags(c) and re.search(mention, c.source)]
    assert told == []
