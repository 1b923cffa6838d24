from celery import shared_task


@shared_task(name="holdshort.batch.sweep_evals")
def sweep_evals() -> None:
    pass
