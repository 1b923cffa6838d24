from reviews.models import analysis, ops

__all__ = ["analysis", "ops"]
