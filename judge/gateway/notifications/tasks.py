from celery import shared_task

from judge.gateway.config.setup import current_setup
from judge.gateway.notifications import deliveries
from judge.gateway.notifications.dispatch import dispatch, forget_old
from judge.gateway.notifications.events import note_from_the_queue
from judge.gateway.notifications.slack import clicks, following, socket_mode


@shared_task(name="holdshort.notify.sweep")
def sweep() -> None:
    setup = current_setup()
    note_from_the_queue(setup.policy.notifications)
    dispatch(setup)
    socket_mode.keep_to(setup.policy.notifications.slack)
    if setup.policy.notifications.slack:
        following.follow_the_inbox(setup.policy.notifications)
        clicks.forget_old()
    for delivery_id, attempts in deliveries.take_due():
        deliver.delay(delivery_id, attempts)
    forget_old(setup)


@shared_task(name="holdshort.notify.deliver")
def deliver(delivery_id: int, attempts: int) -> None:
    deliveries.deliver(delivery_id, attempts)
