"""The plan's environment: the one that is there, or one that a supervised builder makes."""

import os

from jobs.diagnosis.facts import Machine
from jobs.engine.halts import Stop
from jobs.engine.journal import Journal
from jobs.engine.permissions import permit
from jobs.engine.supervised import Job, describe_ending, succeeded, supervise
from jobs.environments.builder import builder_argv
from jobs.environments.facts import BuildRequest, Environment
from jobs.environments.store import ready_environment
from jobs.execution import logs
from jobs.execution.facts import Launch
from jobs.models import Command
from jobs.planning.facts import Plan
from jobs.workflows import cards
from jobs.workflows.diagnose import explain
from projects.models import home

BUILD_TIMEOUT = 2 * 3600.0


def provide_environment(journal: Journal, plan: Plan) -> Environment:
    ready = journal.step(
        "environment/ready", Environment | None, lambda: ready_environment(plan.environment, home())
    )
    if ready:
        return ready
    if plan.installs:
        permit(journal, "environment/permit", cards.install(journal.run, plan))
    return _build(journal, plan)


def _build(journal: Journal, plan: Plan) -> Environment:
    folder = journal.run.folder / "environment"
    request_file, result_file = folder / "request.json", folder / "result.json"

    def write_request() -> None:
        folder.mkdir(parents=True, exist_ok=True)
        request = BuildRequest(
            plan=plan.environment, home=home().root, sandbox=plan.sandbox, result=result_file
        )
        request_file.write_text(request.model_dump_json(), encoding="utf-8")

    journal.step("environment/request", None, write_request)
    verb = "Building" if plan.installs else "Setting up"
    job = Job(
        kind=Command.Kind.INSTALL,
        title=f"{verb} the Python {plan.environment.python} environment",
        argv=[wanted.line for wanted in plan.environment.requirements],
        cwd=".",
        sandbox=plan.sandbox,
        # The builder is RunFix's own code and needs the user's index settings. It confines what it starts.
        launch=Launch(
            argv=builder_argv(request_file), cwd=folder, env=dict(os.environ), timeout=BUILD_TIMEOUT
        ),
    )
    command, ending = supervise(journal, "environment/build", job)
    if not succeeded(ending):
        explain(journal, command, None, Machine(python=plan.environment.python))
        why = _last_words(command) if ending.how == "exited" else f"It {describe_ending(ending)}."
        raise Stop("environment_failed", f"The environment could not be built. {why}")
    return journal.step(
        "environment/result", Environment, lambda: Environment.model_validate_json(result_file.read_bytes())
    )


def _last_words(command: Command) -> str:
    page = logs.read(command.log, logs.tail_cursor(command.log, 1))
    return "".join(line.text for line in page.lines)
