"""The process in which one submission runs. It answers each line of JSON with another.

It is run as a script and imports nothing from the course, so that it starts quickly.
"""

import ast
import contextlib
import io
import json
import os
import sys
import threading
import time
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config


class _Shell(InteractiveShell):
    def enable_gui(self, gui: str | None = None) -> None:
        """Accept %matplotlib, though there is no screen."""

    def showtraceback(self, *arguments: Any, **options: Any) -> None:
        """Errors are reported in the reply."""

    showsyntaxerror = showindentationerror = showtraceback


class _Capped(io.StringIO):
    def __init__(self, limit: int) -> None:
        super().__init__()
        self._limit = limit

    def write(self, text: str) -> int:
        super().write(text[: max(self._limit - self.tell(), 0)])
        return len(text)


def _set_limits(memory: int, file_size: int) -> None:
    if sys.platform != "win32":
        import resource

        limits = {resource.RLIMIT_FSIZE: file_size, resource.RLIMIT_CORE: 0}
        for kind, limit in (limits | {resource.RLIMIT_DATA: memory}).items():
            with contextlib.suppress(ValueError, OSError):
                resource.setrlimit(kind, (limit, limit))


def _exit_with(parent: int) -> None:
    """An endless loop must not outlive a grader that was killed."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def _run_test(request: dict[str, Any], student: dict[str, Any]) -> str | None:
    """Tests see only the answers, so that a student's own `np` or `float` cannot upset them."""
    namespace = {name: student[name] for name in request["names"] if name in student}
    tree = ast.parse(request["code"])
    last = tree.body.pop() if isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, "<test>", "exec"), namespace)
    if not isinstance(last, ast.Expr):
        return None
    value = eval(compile(ast.Expression(last.value), "<test>", "eval"), namespace)
    return str(value) if isinstance(value, int | float) and not isinstance(value, bool) else None


def main() -> None:
    memory, file_size, output_limit = map(int, sys.argv[1:])
    _set_limits(memory, file_size)
    threading.Thread(target=_exit_with, args=[os.getppid()], daemon=True).start()
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    shell = _Shell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    for line in requests:
        request, printed, value = json.loads(line), _Capped(output_limit), None
        error: BaseException | None = None
        with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
            try:
                if request["names"] is None:
                    shell.run_cell(request["code"], silent=True).raise_error()
                else:
                    value = _run_test(request, shell.user_ns)
            except BaseException as raised:
                error = raised
        # Python 3.13 has a private kind of SyntaxError, whose name would mean nothing to a student.
        kinds = [kind.__name__ for kind in type(error).__mro__ if kind.__name__[0] != "_"]
        reply = {
            "error": kinds[0] if error else "",
            "message": str(error or "")[:500],
            "printed": printed.getvalue(),
            "value": value,
        }
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main()
