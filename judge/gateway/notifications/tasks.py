from celery import shared_task

from judge.gateway.config.setup import current_setup
from judge.gateway.notifications import deliveries
from judge.gateway.notifications.dispatch import dispatch, forget_old
from judge.gateway.notifications.events import note_from_the_queue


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
