from celery import shared_task


@shared_task(name="holdshort.batch.roll_up")
def roll_up() -> None:
    pass
