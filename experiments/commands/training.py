"""Commands that train versions."""

from typing import Any

import click

from experiments.commands.registry import with_lineage
from experiments.models import Model, Version
from experiments.services.recall import with_recalls
from experiments.services.registry import find_model, find_version
from experiments.services.retraining import retrain_if_due, set_policy
from experiments.services.training import request_rebuild, request_training
from labs.access import OPERATOR
from labs.models import Project
from labs.templatetags.pages import estimate
from labs.terminal import F, filled, json_option, print_json, project_option, say, split_pairs
from pozzolan.errors import Refusal
from pozzolan.learn.recipe import LEARNERS, TUNERS
from worker.commands import queue_option, report_queued, run_with_progress
from worker.models import Job


def recipe_options(command: F) -> F:
    """What training one model and comparing several both take."""
    for option in [
        click.option(
            "--include-exposed/--no-include-exposed", default=None, help="Specimens after acid, heat or frost."
        ),
        click.option("--where", multiple=True, metavar="NAME=VALUE", help="Only these results. A name may repeat."),
        click.option(
            "--input", "extra_inputs", multiple=True, help="A kept column or a measured property, as an input."
        ),
        click.option("--seed", type=int),
        click.option("--seconds", type=int, help="A tuner's budget of time."),
        click.option("--trials", type=int, help="A tuner's budget of trials."),
        click.option("--target", required=True, help="The property to predict."),
    ]:
        command = option(command)
    return command


def asked_of(options: dict[str, Any]) -> dict[str, Any]:
    asked = {name: value for name, value in options.items() if value not in (None, ()) and name != "where"}
    for pair in options["where"]:
        [(name, value)] = split_pairs("--where", [pair]).items()
        asked.setdefault("where", {}).setdefault(name, []).append(value)
    return asked


@click.command()
@project_option
@click.option("--model", "name", default="", help="The target's name, if left out.")
@click.option("--learner", help=f"One of {', '.join(LEARNERS)}.")
@click.option("--tuner", help=f"One of {', '.join(TUNERS)}.")
@recipe_options
@queue_option
@json_option
def train(project: Project, queue: bool, as_json: bool, **options: Any) -> None:
    job = request_training(project=project, **asked_of(options), queue=queue, actor=OPERATOR)
    if queue:
        return report_queued(job, as_json=as_json)
    version = run_for_version(job)
    if as_json:
        print_json(with_lineage(version))
    if version.left_out:
        say(f"Columns left out, which --input would add: {', '.join(version.left_out)}.")
    error = estimate(version.metrics["rmse"], version.model.target)
    return say(
        f"{version} is a candidate: RMSE {error} on mixes that it had not seen. Approve it to put it into service."
    )


@click.command()
@project_option
@queue_option
def retrain(project: Project, queue: bool) -> None:
    causes = []
    for model in project.models.all():
        try:
            job = retrain_if_due(model=model, queue=queue, actor=OPERATOR)
            if job is None:
                say(f"{model}: no new version is due.")
            elif queue:
                report_queued(job)
            else:
                say(f"{run_for_version(job)} is a candidate, after {job.parameters['trigger']}.")
        except Refusal as refusal:  # One model's trouble does not hold up the others.
            causes += [f"{model}: {cause}" for cause in refusal.causes]
    if causes:
        raise Refusal(*causes)


@click.command()
@click.argument("model")
@project_option
@click.option("--on/--off", "retrains", default=None)
@click.option("--after-results", type=int)
@click.option("--after-percent", type=int)
@click.option("--quiet-minutes", type=int)
def policy(model: str, project: Project, **values: Any) -> None:
    changed = set_policy(model=find_model(project, model), **filled(values), actor=OPERATOR)
    print_json({name: getattr(changed, name) for name in Model.POLICY})


@click.command()
@click.argument("model")
@click.argument("number", metavar="VERSION", type=int)
@project_option
def rebuild(model: str, number: int, project: Project) -> None:
    version = find_version(find_model(project, model), number)
    rebuilt = run_for_version(request_rebuild(version=version, queue=False, actor=OPERATOR))
    say(f"{version} is as it was." if rebuilt == version else f"It came out differently, so {rebuilt} is a candidate.")


def run_for_version(job: Job) -> Version:
    result = run_with_progress(job).result
    return with_recalls([find_version(find_model(job.project, result["model"]), result["version"])])[0]
