"""The audit log."""

from urllib.parse import urlencode

from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from judge.api import schema
from judge.api.access import KeyedView
from judge.api.replies import absolute
from judge.core.parsing import fields
from judge.gateway.access import roles
from reviews.audit import entries, search

_PAGE_SIZE = 100


class AuditFilters(schema.Shape):
    since = s.CharField(required=False, help_text="A UTC date, or a moment in ISO 8601.")
    until = s.CharField(required=False, help_text="A UTC date, which is included, or a moment, which is not.")
    actor = s.CharField(required=False)
    kind = s.CharField(required=False, help_text="An event, such as decision, expiry or withdrawal.")
    q = s.CharField(required=False, help_text="Text of the summary, or a value in the step.")


class AuditEntry(schema.Shape):
    at = s.DateTimeField()
    who = s.CharField()
    event = s.CharField()
    summary = s.CharField()
    review = s.UUIDField(required=False, help_text="This and the rest are given for an event about a step.")
    agent = s.CharField(required=False)
    action = s.CharField(required=False)
    params = s.JSONField(required=False, allow_null=True, help_text="As sent. Null once erased.")
    verdict = s.CharField(required=False, allow_null=True)
    edits = s.DictField(required=False, allow_null=True)
    note = s.CharField(required=False, allow_blank=True)
    approval = s.CharField(required=False, allow_null=True)
    redeemed_at = s.DateTimeField(required=False, allow_null=True)
    ran_with = s.DictField(required=False, allow_null=True, help_text="The arguments that were redeemed, with edits.")


class AuditPage(schema.Shape):
    results = AuditEntry(many=True)
    next = s.URLField(allow_null=True)


class AuditView(KeyedView):
    roles = roles.MAY_CONFIGURE

    @extend_schema(
        operation_id="audit",
        summary="Read the audit log, the newest first",
        tags=["Ops"],
        parameters=[AuditFilters],
        responses=schema.responses(AuditPage),
    )
    def get(self, request: Request) -> Response:
        """Follow `next` for the next page."""
        fields.only(dict(self.query), (*search.FILTERS, "before"))
        events = list(entries.with_reviews(search.search(self.query))[: _PAGE_SIZE + 1])
        following = None
        if len(events) > _PAGE_SIZE:
            query = urlencode({**self.query, "before": events[_PAGE_SIZE - 1].pk})
            following = absolute(request, f"{request.path}?{query}")
        return Response({"results": list(map(entries.entry, events[:_PAGE_SIZE])), "next": following})
