"""Commands for those who maintain the book: ``python -m coursekit --help``."""

import argparse
from pathlib import Path

from .book.contents import ROOT, chapters
from .book.notebooks import write_text
from .book.practice import chapter_notebook, solved_notebook, student_notebook


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m coursekit")
    parser.add_argument(
        "job",
        choices=["exercises", "chapters", "notebooks", "pdf"],
        help="exercises: rewrite the student notebooks; chapters: rewrite the chapters' notebooks "
        "from the built book; notebooks: convert chapters and solved exercises for nbval; "
        "pdf: print the built book",
    )
    parser.add_argument("names", nargs="*", metavar="CHAPTER", help="default: every chapter")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(chapters()):
        parser.error(f"CHAPTER must be among {', '.join(chapters())}; got {', '.join(unknown)}")
    chosen = [chapters()[name] for name in arguments.names or chapters()]
    build: Path = ROOT / "_build"
    if arguments.job == "pdf":
        from .book.browser import chromium
        from .book.pdf import print_book

        with chromium() as browser:
            print_book(browser, build / "html", build / "pdf", chosen)
        return
    for chapter in chosen:
        if arguments.job == "exercises":
            write_text(chapter.student_path, student_notebook(chapter))
        elif arguments.job == "chapters":
            from .book.reading import reading_notebook

            notebook = reading_notebook(chapter, build / "html", "../../exercises/")
            write_text(chapter.notebook_path, notebook)
        else:
            write_text(build / "notebooks" / f"{chapter.name}.ipynb", chapter_notebook(chapter))
            write_text(
                build / "notebooks" / f"{chapter.name}-solved.ipynb", solved_notebook(chapter)
            )


if __name__ == "__main__":
    main()
