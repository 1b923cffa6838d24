from celery import shared_task


@shared_task(name="holdshort.notify.sweep")
def sweep() -> None:
    pass
