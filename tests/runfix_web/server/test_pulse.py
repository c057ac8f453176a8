import pytest
from django_q.models import OrmQ

from audit.actors import first_user
from jobs.engine import hosts
from jobs.models import Run
from projects import process
from projects.models import Project
from runfix_web.server.pulse import PATIENCE_SECONDS, PING_SECONDS, START_SECONDS, Pulse


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


@pytest.fixture
def clock(db):
    hosts.register()
    return Clock()


def add_run(**fields):
    project = Project.objects.create(name="paper", kind="folder", location="/paper", added_by=first_user())
    return Run.objects.create(project=project, requested_by=first_user(), **fields)


def test_pings_do_not_pile_up_and_silence_is_noticed(clock):
    pulse = Pulse(clock)
    hosts.answer()
    OrmQ.objects.all().delete()
    beats = []
    for seconds in (PING_SECONDS, PING_SECONDS, PING_SECONDS, PATIENCE_SECONDS):
        clock.now += seconds
        beats.append(pulse.beats())
    assert (beats, OrmQ.objects.count()) == ([True, True, True, False], 1)


@pytest.mark.parametrize("alive", [True, False])
def test_only_a_live_worker_at_work_excuses_silence(clock, alive):
    pulse = Pulse(clock)
    add_run(state=Run.State.WORKING, worker=process.identity() if alive else "1:long-gone")
    clock.now += START_SECONDS + 1
    assert pulse.beats() == alive


def test_a_new_cluster_gets_a_clean_queue_with_the_runs_that_wait(clock):
    hosts.ping()
    add_run()
    Pulse(clock)
    assert sorted(task.func().rpartition(".")[2] for task in OrmQ.objects.all()) == ["advance", "answer"]
