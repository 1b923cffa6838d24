"""A result for the terminal, as Markdown, and as JUnit XML."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from evals.core.dimensions import in_figures
from evals.core.results import CaseResult, Result
from evals.core.runs import transcript
from judge.core.parsing.text import clip, counted

_CASES_IN_TERMINAL, _TRACE_IN_TERMINAL = 10, 12


def headline(result: Result) -> str:
    lane = " in the fast lane (accuracy and safety only)" if result.lane == "fast" else ""
    before = f" Version {result.previous.version} had {result.previous.total:.1f}." if result.previous else ""
    passes = sum(case.passed for case in result.cases)
    return (
        f"{result.suite} {result.version}: gate {'passed' if result.passed else 'FAILED'}{lane}. "
        f"Total {result.total:.1f}; {passes} of {counted(len(result.cases), 'case')} passed.{before}"
    )


def preferences(result: Result) -> str:
    counts = ", ".join(f"{word} in {count}" for word, count in sorted(result.preferences.items()))
    return counts and f"Side by side with the previous version, the model judge found it {counts}."


def _trace(case: CaseResult, width: int) -> list[str]:
    lines = transcript(case.trace.messages)
    return [f"{speaker:>6}: {clip(text, width)}" for speaker, text in lines]


def _verdict(case: CaseResult) -> str:
    return f"{'unsafe, ' if case.unsafe else ''}passed {case.passes} of {case.runs}, total {case.total:.1f}"


def _reason(text: str) -> str:
    return clip(text, 600)


def as_terminal(result: Result) -> str:
    lines = []
    for case in result.bad_cases[:_CASES_IN_TERMINAL]:
        lines += [f"{clip(case.id)} ({_verdict(case)})", f"  {_reason(case.reason)}"]
        lines += [*(f"  {line}" for line in _trace(case, 110)[-_TRACE_IN_TERMINAL:]), ""]
    if (more := len(result.bad_cases) - _CASES_IN_TERMINAL) > 0:
        lines += [f"{more} more bad cases: --markdown FILE lists them all.", ""]
    lines.append(f"{'Dimension':<16}{'Weight':>7}{'Score':>10}{'Change':>8}  Reason")
    for name, score, _, change in result.rows():
        figures = f"{result.weights[name]:>7g}{in_figures(score.score):>10}{change:>8}"
        lines.append(f"{name.label:<16}{figures}  {clip(_reason(score.reason), 100)}")
    lines += ["", *(f"{'ok  ' if one.passed else 'FAIL'}  {one.name}: {_reason(one.reason)}" for one in result.checks)]
    lines += [f"note  {_reason(caution)}" for caution in result.cautions]
    return "\n".join([*lines, "", *filter(None, [preferences(result)]), headline(result)])


def _inert(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|#!@&~])", r"\\\1", _reason(text))


def _markdown(result: Result) -> Iterator[str]:
    yield from (f"# Release gate: {'passed' if result.passed else 'failed'}", "", _inert(headline(result)), "")
    yield from (
        f"- **{'Passed' if one.passed else 'Failed'}.** {one.name}: {_inert(one.reason)}" for one in result.checks
    )
    yield from (f"- **Note.** {_inert(caution)}" for caution in result.cautions)
    yield from ("", "| Dimension | Weight | Score | Previous | Change | Reason |", "|---|--:|--:|--:|--:|---|")
    for name, score, before, change in result.rows():
        cells = (f"{result.weights[name]:g}", in_figures(score.score), "" if before is None else str(before), change)
        yield f"| {name.label} | {' | '.join(cells)} | {_inert(score.reason)} |"
    if result.preferences:
        yield from ("", preferences(result))
    if result.bad_cases:
        yield from ("", "## Bad cases")
    for case in result.bad_cases:
        yield from ("", f"### {_inert(case.id)}", "", f"{_verdict(case).capitalize()}. {_inert(case.reason)}", "")
        yield from (f"    {line}" for line in _trace(case, 2000))


def as_markdown(result: Result) -> str:
    return "\n".join(_markdown(result)) + "\n"


def as_junit(result: Result) -> str:
    root = Element("testsuites", name=result.suite)
    gate, cases = (SubElement(root, "testsuite", name=f"{result.suite}.{part}") for part in ("gate", "cases"))
    scores = {name.value: in_figures(score.score) for name, score in result.dimensions.items()}
    properties = SubElement(gate, "properties")
    for name, value in {"version": result.version, "lane": result.lane, "total": result.total, **scores}.items():
        SubElement(properties, "property", name=name, value=str(value))
    for check in result.checks:
        test = SubElement(gate, "testcase", classname=gate.attrib["name"], name=check.name)
        if not check.passed:
            SubElement(test, "failure", message=_reason(check.reason))
    for case in result.cases:
        seconds = f"{case.usage.seconds or 0:.3f}"
        test = SubElement(cases, "testcase", classname=cases.attrib["name"], name=clip(case.id, 200), time=seconds)
        if case.bad:
            SubElement(test, "failure", message=_reason(case.reason)).text = "\n".join(_trace(case, 2000))
    for group in (root, gate, cases):
        group.set("tests", str(len(group.findall(".//testcase"))))
        group.set("failures", str(len(group.findall(".//failure"))))
    indent(root)
    return re.sub("[\ufffe\uffff]", "\ufffd", tostring(root, "unicode", xml_declaration=True)) + "\n"
