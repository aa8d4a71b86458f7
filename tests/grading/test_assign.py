import json

import nbformat
import pytest
from nbgrader.nbgraderformat import MetadataValidator

from classroom import read_grades, solved_submission
from coursekit.book.contents import ROOT, chapters
from coursekit.book.plans import PLANS
from coursekit.grading.cli import main


def assign(out, *more, seed=7):
    return main(["assign", "--seed", str(seed), "--out", str(out), "--chapters", *map(str, more)])


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_seed_fixes_the_files_and_numbers_and_names_agree(tmp_path, capsys):
    assert assign(tmp_path / "a", 3, 4) == 0
    assert "Chapter 3 builds on Chapter 2" in capsys.readouterr().err
    assign(tmp_path / "b", "intensity", "psi-transform", 4)
    assign(tmp_path / "c", 3, 4, seed=8)
    assert contents(tmp_path / "a") == contents(tmp_path / "b") != contents(tmp_path / "c")
    top = nbformat.read(tmp_path / "a/assignment.ipynb", 4).cells[0].source
    assert "Chapter 4: Consistency intensity" in top and "builds on Chapter 2" in top


def test_the_whole_course_hides_its_answers_and_its_solution_earns_full_marks(tmp_path):
    week = tmp_path / "week"
    assign(week, *chapters())
    student = (week / "assignment.ipynb").read_text(encoding="utf-8")
    assert not any(
        secret in student for secret in ("SOLUTION", "HIDDEN", "<<", "isclose", "allclose")
    )
    for name in ("assignment", "solution"):
        notebook = nbformat.read(week / f"{name}.ipynb", 4)
        nbformat.validate(notebook)
        MetadataValidator().validate_nb(notebook)
    (tmp_path / "in").mkdir()
    (tmp_path / "in/model.ipynb").write_text(json.dumps(solved_submission(week)))
    assert main(["grade", str(week), str(tmp_path / "in")]) == 0
    row = read_grades(week)["model"]
    assert (row["status"], row["score"]) == ("ok", row["max_score"])


def test_it_never_overwrites_and_leaves_nothing_behind_on_error(tmp_path, capsys):
    assert assign(tmp_path, 1) == 1 and "already exists" in capsys.readouterr().err
    assert assign(tmp_path / "new", 13) == 1 and "got 13" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def guide_example():
    guide = (ROOT / "chapters/instructors.md").read_text(encoding="utf-8")
    return guide.split("````markdown\n")[1].split("````")[0]


@pytest.fixture
def private(tmp_path):
    (tmp_path / "mine/bayes-classifier").mkdir(parents=True)
    return tmp_path / "mine/bayes-classifier/coin.md"


def test_the_guides_private_question_is_set_and_marked(tmp_path, private):
    private.write_text(guide_example().replace("\n", "\r\n"), encoding="utf-8-sig", newline="")
    assert assign(tmp_path / "week", 1, "--questions", tmp_path / "mine") == 0
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.ipynb").write_text(json.dumps(solved_submission(tmp_path / "week")))
    main(["grade", str(tmp_path / "week"), str(tmp_path / "in")])
    assert read_grades(tmp_path / "week")["a"]["bayes-classifier-coin"] == "2"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("points: 2", "marks: 2", "positive points"),
        ("### BEGIN SOLUTION", "", "students see it"),
        ("### END SOLUTION", "", "no end solution"),
        ("### BEGIN HIDDEN TESTS", "### BEGIN HIDDEN TEST", "students see"),
        ("<<expected>>", "<<other>>", "do not define"),
        (":tags: [test]", "", "must hold one statement"),
    ],
)
def test_a_faulty_private_question_is_refused(tmp_path, private, capsys, old, new, cause):
    private.write_text(guide_example().replace(old, new), encoding="utf-8")
    assert assign(tmp_path / "week", 1, "--questions", tmp_path / "mine") == 1
    assert cause in capsys.readouterr().err and not (tmp_path / "week").exists()


@pytest.mark.parametrize("plan", PLANS)
def test_no_plan_assigns_a_chapter_before_its_prerequisites(plan):
    order = [name for meeting in PLANS[plan] for name in meeting]
    for place, name in enumerate(order):
        assert set(chapters()[name].prerequisites) <= set(order[:place])
    covered = {"one lecture": 3, "two weeks": 7, "four weeks": 12}[plan]
    assert sorted(chapters()[name].number for name in order) == list(range(1, covered + 1))
