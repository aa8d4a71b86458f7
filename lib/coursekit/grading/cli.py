"""The `surrogate-course` command."""

import argparse
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from joblib import cpu_count


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a positive whole number; got {text!r}")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="surrogate-course", description="Set and grade assignments on surrogate losses."
    )
    commands = parser.add_subparsers(required=True, dest="command")

    assign = commands.add_parser("assign", help="make a student notebook and its solution")
    assign.add_argument("--chapters", nargs="+", required=True, help="numbers or names")
    assign.add_argument("--seed", type=int, help="fixes the questions' numbers (default: random)")
    assign.add_argument("--out", type=Path, required=True, help="a folder that does not yet exist")
    assign.add_argument("--questions", type=Path, help="your own questions, as CHAPTER/NAME.md")

    grade = commands.add_parser(
        "grade",
        help="write grades.csv and a feedback page per student",
        description="This runs students' code with your permissions. It is not a sandbox.",
    )
    grade.add_argument("folder", type=Path, help="the folder that assign made")
    grade.add_argument("submissions", type=Path, help="a folder or a zip file")
    for flag, default, meaning in (
        ("--timeout", 20, "seconds for one cell"),
        ("--memory", 2000, "megabytes for one submission"),
        ("--jobs", min(cpu_count(), 4), "submissions at a time"),
    ):
        grade.add_argument(flag, type=_positive, default=default, help=f"{meaning} ({default})")
    return parser


def _assign(arguments: argparse.Namespace) -> None:
    import secrets

    from .assign import assign, find_chapters, prerequisite_warnings

    chosen = find_chapters(arguments.chapters)
    seed = secrets.randbits(63) if arguments.seed is None else arguments.seed
    assignment = assign(chosen, seed, arguments.out, arguments.questions)
    for warning in prerequisite_warnings(chosen):
        print(f"Prerequisite warning: {warning}", file=sys.stderr)
    marked, written = len(assignment.marked), len(assignment.items) - len(assignment.marked)
    print(f"{marked} automatically marked and {written} written questions, from seed {seed}.")
    print(f"Give students {arguments.out / 'assignment.ipynb'}, and keep the rest private.")


def _grade(arguments: argparse.Namespace) -> None:
    from .grade import grade
    from .session import Limits

    limits = Limits(cell_seconds=arguments.timeout, memory_megabytes=arguments.memory)
    results = grade(arguments.folder, arguments.submissions, limits, arguments.jobs)
    counts = Counter(result.status for result in results.values())
    print(", ".join(f"{number} {status}" for status, number in counts.most_common()) + ".")
    print(f"Wrote {arguments.folder / 'grades.csv'} and {arguments.folder / 'feedback'}.")


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    try:
        (_assign if arguments.command == "assign" else _grade)(arguments)
    except ModuleNotFoundError as error:
        advice = 'in the checkout, run: pip install ".[grading]"'
        print(f"surrogate-course: {error.name} is not installed; {advice}", file=sys.stderr)
    except (ValueError, OSError) as error:
        print(f"surrogate-course: {error}", file=sys.stderr)
    except KeyboardInterrupt:
        print("surrogate-course: interrupted; run it again, and nothing is lost", file=sys.stderr)
        return 130
    else:
        return 0
    return 1
