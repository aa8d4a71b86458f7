"""Keep a published anchor working when what it named is renamed, or moves to another page."""

from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging

from ..book.contents import course_facts

_logger = logging.getLogger(__name__)


def _places(app: Sphinx) -> dict[str, tuple[str, str]]:
    """The page and anchor of every label."""
    proofs = getattr(app.env, "proof_list", {})
    equations = app.env.domaindata["math"]["objects"]
    return {
        **app.env.domaindata["std"]["anonlabels"],
        **{label: (entry["docname"], label) for label, entry in proofs.items()},
        **{label: (page, f"equation-{label}") for label, (page, _) in equations.items()},
    }


def _add_anchors(app: Sphinx, doctree: nodes.document, page: str) -> None:
    moved = course_facts(Path(app.env.doc2path(page))).get("moved", {})
    here = {name: node for node in doctree.findall(nodes.Element) for name in node["ids"]}
    places = _places(app)
    for old, label in moved.items():
        home, _, anchor = label.rpartition("#")  # A heading with no label is PAGE#ANCHOR.
        if not home:
            home, anchor = (page, label) if label in here else places.get(label, ("", ""))
        if home == page:
            target = here[anchor]
            mark = nodes.raw("", f'<span id="{old}"></span>', format="html")
            target.parent.insert(target.parent.index(target), mark)
        elif home:
            address = f"{app.builder.get_relative_uri(page, home)}#{anchor}"
            link = f'<a class="course-moved" id="{old}" href="{address}">This part has moved.</a>'
            doctree += nodes.raw("", link, format="html")
        else:
            _logger.warning("%s has moved to %s, which is no label", old, label, location=page)


def connect(app: Sphinx) -> None:
    app.connect("doctree-resolved", _add_anchors)
