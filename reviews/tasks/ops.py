from celery import shared_task


@shared_task(name="holdshort.batch.sweep_ops")
def sweep_ops() -> None:
    pass
