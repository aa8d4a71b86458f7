import os

import pytest

from coursekit.book.browser import HOW_TO_INSTALL, chromium, find_chromium


@pytest.fixture(scope="module")
def browser():
    if find_chromium() is None and not os.environ.get("REQUIRE_CHROMIUM"):
        pytest.skip(HOW_TO_INSTALL)
    with chromium() as instance:
        yield instance
