from reviews.models import proposals, replays, trainings

__all__ = ["proposals", "replays", "trainings"]
