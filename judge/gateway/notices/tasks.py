from celery import shared_task

from judge.gateway.notices import deliveries
from judge.gateway.notices.dispatch import dispatch, forget_old
from judge.gateway.notices.events import note_from_the_queue
from judge.gateway.setup import current_setup


@shared_task(name="holdshort.notify.sweep")
def sweep() -> None:
    setup = current_setup()
    note_from_the_queue(setup.policy.notifications)
    dispatch(setup)
    for delivery_id, attempts in deliveries.take_due():
        deliver.delay(delivery_id, attempts)
    forget_old(setup)


@shared_task(name="holdshort.notify.deliver")
def deliver(delivery_id: int, attempts: int) -> None:
    deliveries.deliver(delivery_id, attempts)
