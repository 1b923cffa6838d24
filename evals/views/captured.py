"""Cases made from reviewed steps."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from evals import capturing
from evals.core.capture import as_yaml
from evals.core.suite import Case
from evals.models import CapturedCase
from evals.views.paging import page_of
from judge.gateway.access import roles
from reviews.access.permissions import SignedIn, requires, review_or_404
from reviews.pages.errors import is_htmx


@require_safe
@requires(roles.PEOPLE)
def listing(request: SignedIn) -> HttpResponse:
    if request.GET.get("as") == "yaml":
        headers = {"Content-Disposition": 'attachment; filename="suite.captured.yaml"'}
        return HttpResponse(as_yaml(capturing.captured_cases()), content_type="application/yaml", headers=headers)
    page = page_of(request, CapturedCase.objects.select_related("review").order_by("-pk"))
    cases = [(row, as_yaml([Case.model_validate(row.case_json)])) for row in page]
    return render(request, "evals/captured.html", {"page": page, "cases": cases})


@require_POST
@requires(roles.MAY_LABEL)
def capture(request: SignedIn, uid: object) -> HttpResponse:
    capturing.capture(review_or_404(uid), author=request.user.name)
    if is_htmx(request):
        return render(request, "evals/parts/to_case.html", {"review": review_or_404(uid)})
    return redirect("captured-cases")


@require_POST
@requires(roles.MAY_LABEL)
def discard(request: SignedIn, number: int) -> HttpResponse:
    capturing.discard(get_object_or_404(CapturedCase, pk=number), author=request.user.name)
    return redirect("captured-cases")
