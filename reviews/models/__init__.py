from reviews.models import replays, trainings

__all__ = ["replays", "trainings"]
