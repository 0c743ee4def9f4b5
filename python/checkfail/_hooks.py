"""Puts a diagnosis under a traceback: an uncaught exception's, or a failed cell's."""

from __future__ import annotations

import contextlib
import sys
from types import TracebackType
from typing import Any

from checkfail._api import diagnose
from checkfail._text import repeats_traceback

TIMEOUT_SECONDS = 180  # More than the probes' own limit.


def report_on(error: BaseException | None) -> str:
    """Empty where there is nothing to add to the traceback."""
    # An interruption or an exit is the user's own doing.
    if not isinstance(error, Exception):
        return ""
    diagnosis = diagnose(error, timeout=TIMEOUT_SECONDS)
    return "" if not diagnosis.error and repeats_traceback(diagnosis) else f"checkfail: {diagnosis}"


def install_excepthook() -> None:
    """Diagnoses uncaught exceptions on standard error, after the earlier `sys.excepthook` has run."""
    earlier = sys.excepthook
    if getattr(earlier, "__module__", None) == __name__:
        return

    def hook(kind: type[BaseException], error: BaseException, frames: TracebackType | None) -> None:
        earlier(kind, error, frames)
        with contextlib.suppress(Exception, KeyboardInterrupt):
            if text := report_on(error):
                print(f"\n{text}", file=sys.stderr)

    sys.excepthook = hook


def after_cell(result: Any) -> None:
    with contextlib.suppress(Exception, KeyboardInterrupt):
        if text := report_on(result.error_in_exec):
            # Plain text only, so that nothing in an error's message is rendered. A stream could be redirected.
            sys.modules["IPython"].get_ipython().display_pub.publish({"text/plain": text})


def load_ipython_extension(shell: Any) -> None:
    """`%load_ext checkfail`."""
    shell.events.register("post_run_cell", after_cell)


def unload_ipython_extension(shell: Any) -> None:
    with contextlib.suppress(ValueError):
        shell.events.unregister("post_run_cell", after_cell)
