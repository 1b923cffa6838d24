"""Suites, and the report of each evaluation."""

from django.db.models import Max
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from evals import charts, selectors
from evals.core import reports
from evals.core.capture import as_yaml
from evals.models import CapturedCase, Evaluation
from evals.views.paging import page_of
from judge.gateway.access import roles
from reviews.access.permissions import SignedIn, requires

_TOTALS_CHARTED = 30
_DOWNLOADS = {"md": (reports.as_markdown, "text/markdown"), "xml": (reports.as_junit, "application/xml")}


def _evaluation(number: int) -> Evaluation:
    if found := selectors.find_evaluation(number):
        return found
    raise Http404


@require_safe
@requires(roles.PEOPLE)
def overview(request: SignedIn) -> HttpResponse:
    newest = Evaluation.objects.values("version__prompt").annotate(last=Max("pk")).values("last")
    latest = Evaluation.objects.filter(pk__in=newest).select_related("version__prompt").defer("result_json")
    context = {
        "suites": [(one, selectors.suite_age(one)) for one in latest.order_by("version__prompt__name")],
        "page": page_of(request, selectors.evaluations()),
        "captured_count": CapturedCase.objects.count(),
    }
    return render(request, "evals/overview.html", context)


@require_safe
@requires(roles.PEOPLE)
def suite(request: SignedIn, number: int) -> HttpResponse:
    """The suite as one evaluation uploaded it."""
    evaluation = _evaluation(number)
    siblings = selectors.evaluations().filter(version__prompt=evaluation.version.prompt_id)
    history = list(siblings.filter(state="done", lane="full")[:_TOTALS_CHARTED])[::-1]
    page = page_of(request, evaluation.suite.cases)
    context = {
        "evaluation": evaluation,
        "suite": evaluation.suite,
        "age": selectors.suite_age(evaluation),
        "adversarial": sum(case.kind == "adversarial" for case in evaluation.suite.cases),
        "chart": charts.totals(history) if len(history) > 1 else None,
        "page": page,
        "cases": [(case, as_yaml([case])) for case in page],
    }
    return render(request, "evals/suite.html", context)


@require_safe
@requires(roles.PEOPLE)
def report(request: SignedIn, number: int) -> HttpResponse:
    evaluation = _evaluation(number)
    if (result := evaluation.result) is None:
        graded = evaluation.attempts.exclude(grade_json=None).count()
        return render(request, "evals/waiting.html", {"evaluation": evaluation, "graded": graded})
    if (ending := request.GET.get("as", "")) in _DOWNLOADS:
        write, kind = _DOWNLOADS[ending]
        headers = {"Content-Disposition": f'attachment; filename="{result.suite}-{result.version}.{ending}"'}
        return HttpResponse(write(result), content_type=f"{kind}; charset=utf-8", headers=headers)
    context = {
        "evaluation": evaluation,
        "result": result,
        "rows": [(*row, result.weights[row[0]]) for row in result.rows()],
        "chart": charts.dimensions(result),
        "preferences": reports.preferences(result),
        "page": page_of(request, [*result.bad_cases, *(case for case in result.cases if not case.bad)]),
    }
    return render(request, "evals/report.html", context)
