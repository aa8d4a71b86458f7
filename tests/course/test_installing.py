"""Installed away from the checkout, with only its declared dependencies, the README holds."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from coursekit.book.contents import ROOT

UV = Path(sys.executable).with_name("uv")


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_readme_example(tmp_path, source):
    if source == "wheel":
        run(UV, "build", "--wheel", "--out-dir", tmp_path, ROOT, cwd=tmp_path)
        target = f"{next(tmp_path.glob('*.whl'))}[grading]"
    elif (ROOT / ".git").exists():
        target = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("this copy is not a git checkout")
    python, pins = tmp_path / "env/bin/python", ROOT / "requirements.txt"
    run(UV, "venv", "--python", sys.executable, "env", cwd=tmp_path)
    run(UV, "pip", "install", "--python", python, "--constraint", pins, target, cwd=tmp_path)

    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    example, output = re.search(r"```python\n(.*?)```\s*```text\n(.*?)```", readme, re.S).groups()
    assert run(python, "-I", "-X", "utf8", "-c", example, cwd=tmp_path) == output
    if source == "wheel":
        command = python.with_name("surrogate-course")
        run(command, "assign", "--chapters", "3", "--out", "week", cwd=tmp_path)
        assert "ψ-transform" in (tmp_path / "week/assignment.ipynb").read_text(encoding="utf-8")
