"""`holdshort import`."""

from tests.support.transcripts import ANTHROPIC, ASKED, DONE, OPENAI, lines


def test_the_command_fills_the_misfire_table_once_and_reports_bad_lines(live, desk, tmp_path):
    file = tmp_path / "saved.jsonl"
    text = lines({"messages": OPENAI[:2]}, {"messages": OPENAI}) + "{broken\n"
    text += lines({"messages": ANTHROPIC}, {"messages": [{"role": "robot"}]}, 7, {"messages": [DONE], "tools": [1]})
    file.write_text(text.replace("create_refund", "issue_refund"))

    first, second = (live.run("import", file, "--agent", "old-bot", status=2) for _ in range(2))

    assert "Steps added: 6. Already there: 1." in first.stdout
    assert "Steps added: 0." in second.stdout
    assert "100%" in first.stderr
    reported = [line.split(": ")[1] for line in first.stderr.splitlines() if line.startswith(str(file))]
    assert reported == ["line 3", "line 5", "line 6", "line 7"]
    assert {(each["agent"], each["mode"], each["verdict"]) for each in desk.seen()} == {("old-bot", "shadow", "allow")}
    assert live.misfires()["issue_refund"]["rejected"] == 2
    assert desk.pending() == []


def test_an_empty_or_missing_file_is_named(live, tmp_path):
    assert "no conversations" in live.run("import", "-", input="", status=2).stderr
    assert "missing.jsonl" in live.run("import", tmp_path / "missing.jsonl", status=2).stderr


def test_what_is_skipped_is_counted_and_named(live):
    odd = {"role": "assistant", "content": [{"type": "teleport"}, {"type": "teleport"}, {"type": "image"}, "Hello."]}

    done = live.run("import", "-", "--agent", "odd-bot", input=lines([ASKED, odd]), status=2)

    assert "line 1: skipped 2 of the unknown kind 'teleport'" in done.stderr
    assert "Steps added: 1." in done.stdout
    assert "no calls" in live.run("import", "-", input=lines([ASKED]), status=2).stderr
