from judge.gateway.models import Pulse
from judge.site import celery, celery_settings


def test_no_scheduled_message_depends_on_the_schedulers_clock():
    assert not [name for name, entry in celery_settings.beat_schedule.items() if "expires" in entry["options"]]


def test_a_pile_of_scheduled_messages_runs_once(transactional_db):
    celery.app.loader.import_default_modules()
    pulse = celery.app.tasks["holdshort.pulse"]

    def ran():
        pulse.apply(["piled"], headers={"every": 3600})
        return Pulse.objects.filter(name="piled").delete()[0]

    assert [ran(), ran()] == [1, 0]


def test_a_scheduled_task_does_not_start_again_while_it_runs():
    runs = []

    @celery.app.task(name="holdshort.batch.slow_sweep")
    def slow_sweep():
        runs.append(len(runs))
        if len(runs) == 1:
            slow_sweep.apply(headers={"every": 1e-9})

    for _ in range(2):
        slow_sweep.apply(headers={"every": 1e-9})

    assert runs == [0, 1]
