"""Start JupyterLab on loopback, and run a notebook in it."""

import contextlib
import json
import os
import re
import secrets
import signal
import subprocess
import time

OPTIONS = (
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--port=0",
    "--log-level=WARN",
    "--LabApp.extension_manager=readonly",  # The default one lists packages over the network.
)


@contextlib.contextmanager
def serving(command, folder, home, **environment):
    """Yields a function from a file in the folder to its address."""
    token = secrets.token_hex()
    places = {f"JUPYTER_{kind}_DIR": str(home / kind) for kind in ("CONFIG", "RUNTIME")}
    settings = os.environ | places | {"JUPYTER_TOKEN": token} | environment
    with subprocess.Popen(
        command, cwd=folder, env=settings, stdin=subprocess.DEVNULL, start_new_session=True
    ) as server:
        try:
            deadline = time.monotonic() + 300
            while not (records := list(home.glob("RUNTIME/jpserver-*.json"))):
                assert server.poll() is None, "JupyterLab stopped"
                assert time.monotonic() < deadline, "JupyterLab did not start"
                time.sleep(0.5)
            time.sleep(1)
            address = json.loads(records[0].read_text())["url"]
            yield lambda file: f"{address}lab/tree/{file}?token={token}&reset"
        finally:
            os.killpg(server.pid, signal.SIGTERM)


def run_all(page):
    page.get_by_text(re.compile(r"Python 3.*\| Idle")).wait_for()
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.get_by_role("menu").get_by_text("Run All Cells", exact=True).click()
