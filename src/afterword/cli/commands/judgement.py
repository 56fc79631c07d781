"""Decisions, plans, predictions and the completion gate."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable
from typing import Any

import click

from afterword.cli.declare import JUDGEMENT, MOMENTS, Run, command, group
from afterword.errors import BadInput
from afterword.hosts.reader import parse_line
from afterword.judgement.examples import EXAMPLES
from afterword.render import judgement
from afterword.render.memories import saved_text


def _print_example(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        click.echo(json.dumps(EXAMPLES[str(context.command.name)], indent=2))
        context.exit()


def _reads_json(function: Callable[..., None]) -> Callable[..., None]:
    example = click.option(
        "--example",
        is_flag=True,
        is_eager=True,
        expose_value=False,
        callback=_print_example,
        help="Print a valid input.",
    )
    return click.argument("file", required=False)(example(function))


def _request(run: Run, file: str | None, **options: Any) -> dict[str, Any]:
    """The JSON in the file or on standard input, with the options that were given laid over it."""
    from afterword.judgement.requests import from_json

    if file is None and sys.stdin.isatty():
        raise BadInput("Give a JSON file, or pipe JSON in. `--example` prints a valid input.")
    return from_json(run.read(file or "-")) | _given(options)


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


@command("decide", JUDGEMENT)
@_reads_json
@click.option("--save", is_flag=True, help="Keep the decision, its alternatives and its reasons as a memory.")
@click.option("--estimate", is_flag=True, help="Ask the configured LLM for the missing scores of described options.")
def decide(run: Run, file: str | None, save: bool, estimate: bool) -> None:
    """Weigh options without hiding what is unknown."""
    decision = run.memory.decide(_request(run, file), project=run.project, save=save, estimate=estimate)
    run.show(decision, judgement.decision_text(decision))


@command("plan", JUDGEMENT)
@_reads_json
def plan(run: Run, file: str | None) -> None:
    """Find the shortest sequence of actions to a goal."""
    found = run.memory.plan(_request(run, file))
    run.show(found, judgement.plan_text(found))


@command("challenge", JUDGEMENT)
@_reads_json
def challenge(run: Run, file: str | None) -> None:
    """Check readiness: evidence, memory, risk, human impact and delivery."""
    result = run.memory.challenge(_request(run, file), project=run.project)
    run.show(result, judgement.challenge_text(result))


@command("judge", JUDGEMENT)
@_reads_json
@click.option("--save/--no-save", default=True, help="Record the answers as predictions.")
@click.option("--timeout", type=float, default=5.0, show_default=True, help="Seconds to wait for the LLM.")
def judge(run: Run, file: str | None, save: bool, timeout: float) -> None:
    """Put choice, score and yes/no questions to the configured LLM."""
    judged = run.memory.judge(_request(run, file), project=run.project, save=save, timeout=timeout)
    run.show(judged, judgement.judged_text(judged))


@command("predict", JUDGEMENT)
@_reads_json
@click.option("--probability", type=float, help="From 0 to 1. With it, give the statement itself in place of FILE.")
@click.option("--family", help="The kind of question, such as estimates. Calibration is kept apart for each.")
@click.option("--source", help="Whose forecast it is.")
@click.option("--due", help="When it can be checked: +3d or YYYY-MM-DD.")
@click.option("--decision", metavar="ID", help="The decision that rests on it.")
def predict(run: Run, file: str | None, **options: Any) -> None:
    """Record a forecast, to be checked later."""
    typed = file not in (None, "-") and options["probability"] is not None
    request = _given(options | {"question": file}) if typed else _request(run, file, **options)
    saved = run.memory.predict(request, project=run.project)
    run.show(saved, saved_text(saved))


@command("outcome", JUDGEMENT)
@_reads_json
@click.argument("value", required=False)
@click.option("--source", help="The person or measurement that showed it.")
@click.option("--note", help="What was seen.")
def outcome(run: Run, file: str | None, value: str | None, **options: Any) -> None:
    """Record how a prediction turned out.

    Give a JSON file, or the prediction's id and what happened: `afterword outcome 3fa2 true`.
    """
    request = (
        _request(run, file, **options) if value is None else _given(options | {"prediction": file, "value": value})
    )
    saved = run.memory.outcome(request)
    run.show(saved, saved_text(saved))


@command("calibration", JUDGEMENT)
@_reads_json
@click.option("--source", help="Only this forecaster.")
@click.option("--family", help="Only this kind of question.")
@click.option("--all-projects", is_flag=True, default=None, help="Count every project's predictions.")
def calibration(run: Run, file: str | None, **options: Any) -> None:
    """Show how well predictions held up, and which are due.

    FILE is optional, and holds the same filters as the options.
    """
    from afterword.judgement.requests import Filters, read

    chosen = read(_request(run, file, **options) if file else _given(options), Filters)
    report = run.memory.calibration(
        project=run.project, all_projects=chosen.all_projects, source=chosen.source, family=chosen.family
    )
    run.show(report, judgement.calibration_text(report))


gate = group("gate", MOMENTS, 'Look into the completion gate, which stops a "done" that is not.')


@command("explain", gate)
@click.argument("file", default="-")
@click.option("--message", help="A final message to judge, in place of a payload.")
def explain(run: Run, file: str, message: str | None) -> None:
    """Show the verdict on a Stop hook's payload, even with the gate off.

    Like the hook, it passes a payload that it cannot read.
    """
    if message is None and file == "-" and sys.stdin.isatty():
        raise BadInput('Pipe in a Stop payload, or give --message "Done. TODO: tests".')
    payloads = parse_line(run.read(file).encode()) if message is None else [{"last_assistant_message": message}]
    verdict = run.memory.explain_gate(payloads[0] if payloads else {})
    run.show(verdict, judgement.verdict_text(verdict))


@command("tune", gate)
def tune(run: Run) -> None:
    """Find the best threshold for the LLM's second opinion."""
    tuning = run.memory.tune_gate()
    run.show(tuning, judgement.tuning_text(tuning))
