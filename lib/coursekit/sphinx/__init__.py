"""The book's Sphinx extension."""

import gc
import os
from typing import Any

from sphinx.application import Sphinx

from . import (
    _assets,
    _bibliography,
    _derived,
    _directives,
    _edition,
    _figures,
    _landing,
    _launch,
    _lookup,
    _moved,
    _navigation,
    _pages,
    _parallel,
)


def setup(app: Sphinx) -> dict[str, Any]:
    os.environ["TQDM_DISABLE"] = "1"  # The kernels inherit it: no progress bars on a page.
    gc.set_threshold(100_000)  # Pages are huge trees, which Python would keep searching for cycles.
    reading = (_pages, _parallel, _directives, _bibliography, _edition)
    writing = (_assets, _figures, _landing, _launch, _lookup, _moved, _navigation, _derived)
    for part in (*reading, *writing):
        part.connect(app)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
