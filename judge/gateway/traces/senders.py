"""What the connect page says of the agents that export traces."""

from django.db.models import Q

from judge.gateway.models.traces import SpanSender


def with_unjudged_spans() -> list[SpanSender]:
    return list(SpanSender.objects.filter(Q(without_content__gt=0) | Q(failed__gt=0)).order_by("agent"))
