"""`pytest --checkfail`.

pytest loads this in every project, under whatever Python the wheel was installed for. So it keeps to Python 3.6's
syntax, and imports and does nothing unless it is asked to.
"""

from typing import Any


def pytest_addoption(parser: Any) -> None:
    parser.getgroup("checkfail").addoption(
        "--checkfail", action="store_true", help="group the failed tests by cause, and give each cause's fix"
    )


def pytest_terminal_summary(terminalreporter: Any, config: Any) -> None:
    reports = [*terminalreporter.stats.get("error", []), *terminalreporter.stats.get("failed", [])]
    if not config.getoption("checkfail") or not reports:
        return
    try:
        from checkfail._pytest import summary_of

        text = summary_of(reports)
    except SyntaxError:
        text = "--checkfail needs Python 3.8 or later; run `checkfail run -- pytest` instead"
    except (Exception, KeyboardInterrupt) as error:  # noqa: BLE001 - it must not change the run's exit status
        text = f"checkfail could not run: {error!r}"
    terminalreporter.section("checkfail")
    terminalreporter.write_line(text)
