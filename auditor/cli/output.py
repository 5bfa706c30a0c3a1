"""`--format` and `--output`: which reports are written, and where."""

import importlib
import os
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import click
from msgspec.structs import replace

from auditor.cli.main import NO_ANSWER, show_problem
from auditor.cli.options import Decorator, bundle
from auditor.cli.printing import remark, show
from auditor.engine.obstacle import Obstacle
from auditor.engine.options import Options
from auditor.engine.result import Report
from auditor.errors import AuditError
from auditor.report.summary import headline

# A format's name is its module in the package that renders it. The suffix lets `--output` imply the format.
REPORT_FORMATS = {
    "text": None,
    "full": None,
    "json": ".json",
    "short-json": None,
    "markdown": ".md",
    "sarif": ".sarif",
    "github": None,
    "gitlab": None,
    "junit": ".xml",
}
HISTORY_FORMATS = {"text": None, "json": ".json", "csv": ".csv", "markdown": ".md", "html": ".html"}


class Output(NamedTuple):
    format: str
    path: Path | None = None  # None is standard output


_READABLE = {Output("text"), Output("full")}  # these show a problem in words already
_LISTING_TESTS = frozenset({"full", "json"})
_SHOWING_CHAINS = frozenset({"json", "html"})


class OutputType(click.Choice[str]):
    """`NAME` or `NAME=FILE`."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        name, has_file, file = value.partition("=")
        if has_file and not file:
            self.fail(f"name a file after '{name}='.", param, ctx)
        return Output(super().convert(name, param, ctx), Path(file) if file else None)


def output_options(formats: Mapping[str, str | None] = REPORT_FORMATS) -> Decorator:
    return bundle(
        "outputs",
        partial(_plan, formats),
        click.option(
            "--format",
            "chosen",
            type=OutputType(list(formats)),
            multiple=True,
            metavar="NAME[=FILE]",
            help=f"One of {', '.join(formats)}. Repeat it to write several. Default: text.",
        ),
        click.option(
            "--output",
            "-o",
            "files",
            type=click.Path(dir_okay=False, allow_dash=True, readable=False, path_type=Path),
            multiple=True,
            help="Write to this file, not to standard output. With no --format, its suffix chooses one.",
        ),
    )


def _plan(formats: Mapping[str, str | None], chosen: Sequence[Output], files: Sequence[Path]) -> list[Output]:
    outputs = [output for output in chosen if output.path]
    names = [output.format for output in chosen if not output.path]
    files = [file for file in files if str(file) != "-"]
    if not files:
        outputs += [Output(name) for name in dict.fromkeys(names or ["text"])]
    elif not names:
        by_suffix = {suffix: name for name, suffix in formats.items()}
        outputs += [Output(by_suffix.get(file.suffix.lower(), "text"), file) for file in files]
    elif len(names) == len(files):
        outputs += map(Output, names, files)
    else:
        raise click.UsageError("It is not clear which format goes to which file. Write each as --format NAME=FILE.")
    paths = [os.path.abspath(output.path) for output in outputs if output.path]
    if len(set(paths)) < len(paths):
        raise click.UsageError("Two formats name the same file. Give each its own.")
    for path in paths:  # found out now, not after a long run
        if not os.path.isdir(os.path.dirname(path)):
            raise AuditError(f"Cannot write {path}: its folder does not exist.", "Create it, or name another file.")
    return outputs


def for_outputs(outputs: Sequence[Output], options: Options) -> Options:
    """`options`, with the further work that the outputs would show."""
    formats = {output.format for output in outputs}
    return replace(options, with_tests=bool(formats & _LISTING_TESTS), with_chains=bool(formats & _SHOWING_CHAINS))


def emit(audit: Callable[[], Report], outputs: Sequence[Output], approvals: Collection[str] = ()) -> NoReturn:
    """Run `audit`, write its report and exit with its status. An audit that fails still leaves a `void` report."""
    try:
        report = audit()
    except AuditError as error:
        report = _void(error.problem, error.remedy)
    except (click.ClickException, click.Abort):
        raise
    except Exception as error:
        crash = _void(f"The auditor crashed: {error!r}.", "This is a bug: please report the traceback.")
        write(crash, [output for output in outputs if output not in _READABLE])
        raise
    write(report, outputs)
    announce(headline(report), outputs)
    if report.head and not report.staged:
        _note_unused(approvals, report)
    if _READABLE.isdisjoint(outputs):
        for obstacle in report.obstacles:
            show_problem(obstacle.problem, obstacle.remedy)
    click.get_current_context().exit(report.exit_status)


def _note_unused(approvals: Collection[str], report: Report) -> None:
    found = {finding.fingerprint for finding in report.findings}
    for given in approvals:
        if given.strip().lower() not in found:
            remark(f"note: --approve {given} is not the whole fingerprint of any finding. It may have lapsed.")


def write(result: object, outputs: Sequence[Output], package: str = "auditor.report") -> None:
    for name, path in outputs:
        # JSON prints any result as it is, so one module serves them all.
        module = importlib.import_module("auditor.report.json" if name.endswith("json") else f"{package}.{name}")
        text = module.render(result)
        if path is None:
            show(text)
            continue
        try:
            path.write_text(click.unstyle(text), encoding="utf-8", newline="")
        except OSError as error:
            raise AuditError(f"Cannot write {path}: {error.strerror}.", "Name another file.") from error


def announce(result: str, outputs: Sequence[Output]) -> None:
    """A run that wrote only files would otherwise end without a word."""
    if all(output.path for output in outputs):
        remark(f"{result} Wrote {', '.join(str(output.path) for output in outputs)}.")


def _void(problem: str, remedy: str) -> Report:
    return Report(verdict="void", exit_status=NO_ANSWER, obstacles=(Obstacle(problem=problem, remedy=remedy),))
