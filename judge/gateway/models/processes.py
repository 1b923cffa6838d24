"""What processes share about the install's own running."""

from django.db import models

from judge.gateway.models.fields import AnyJson


class KeyUsage(models.Model):
    """How much of one minute's allowance of requests has been handed out to web processes."""

    key = models.OneToOneField("gateway.ApiKey", models.CASCADE, primary_key=True)
    minute = models.BigIntegerField()
    taken = models.BigIntegerField()


class SharedKey(models.Model):
    """The one row with the secret key of a PostgreSQL install that sets none."""

    key = models.TextField()


class Pulse(models.Model):
    """When a worker last took a test message of this name."""

    name = models.CharField(max_length=32, primary_key=True)
    at = models.DateTimeField()


class MetricTotals(models.Model):
    """The counts of one table up to row `through`, so that a scrape reads only the rows after it."""

    table = models.CharField(max_length=32, primary_key=True)
    through = models.BigIntegerField(default=0)
    counts = AnyJson(default=list)
