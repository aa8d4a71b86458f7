"""Put a Binder link and a notebook download under the title of every page that runs."""

import os
from html import escape
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config

from ..book.contents import chapters
from ..book.notebooks import write_text
from ..book.practice import chapter_notebook, student_notebook
from ..book.repository import binder_url, repository_url


def _find_repository(app: Sphinx, config: Config) -> None:
    config["course_repository"] = repository_url(Path(app.srcdir))
    config["course_reference"] = os.environ.get("BOOK_REPO_REF") or "HEAD"


def _add_links(app: Sphinx, doctree: nodes.document, page: str) -> None:
    folder, _, name = page.rpartition("/")
    if app.builder.format != "html" or name not in chapters():
        return
    chapter, is_exercises = chapters()[name], folder == "exercises/solved"
    download = f"notebooks/{'exercises' if is_exercises else 'chapters'}/{name}.ipynb"
    notebook = student_notebook(chapter) if is_exercises else chapter_notebook(chapter)
    write_text(Path(app.outdir) / download, notebook)

    top = "../" * page.count("/")
    links = [f'<a href="{top}{download}" download>Download the notebook</a>']
    if repository := app.config.course_repository:
        file = f"exercises/{name}.ipynb" if is_exercises else f"{page}.md"
        address = binder_url(repository, file, app.config.course_reference)
        links.insert(0, f'<a href="{escape(address)}">Launch on Binder</a>')
    links.append(
        f'<a href="{top}chapters/index.html#running">Run it locally with <code>make lab</code></a>'
    )
    title = next(doctree.findall(nodes.title))
    bar = nodes.raw("", f'<p class="course-launch">{" ".join(links)}</p>', format="html")
    title.parent.insert(title.parent.index(title) + 1, bar)


def connect(app: Sphinx) -> None:
    app.add_config_value("course_repository", "", "html")
    app.add_config_value("course_reference", "HEAD", "html")
    app.connect("config-inited", _find_repository)
    app.connect("doctree-resolved", _add_links)
