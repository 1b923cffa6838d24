import pytest

FILLER = "".join(f"echo line {number}\n" for number in range(300))


def page_of(gate, signed_in, action, params):
    return signed_in().get(f"/cases/{gate.ask(action=action, params=params)['id']}")


def test_a_long_command_is_shown_whole_with_the_flagged_part_marked(gate, signed_in):
    page = page_of(gate, signed_in, "bash", {"command": f"{FILLER}rm -rf /\n{FILLER}"}).text

    shown = page[page.index('class="value') :].partition("</dd>")[0]
    assert ("<details" in shown, shown.count("echo line"), ">rm -rf /</mark>" in shown) == (False, 600, True)


@pytest.mark.parametrize(
    "params",
    [
        {"file_path": "a.py", "old_string": "keep\nwas", "new_string": "keep\n<b>"},
        {"file_path": "a.py", "edits": [{"oldText": "keep\nwas", "newText": "keep\n<b>"}]},
        {"file_path": "a.py", "old_string": f"{FILLER}keep\nwas", "new_string": f"{FILLER}keep\n<b>"},
        {"patch": "--- a.py\n+++ a.py\n@@ -1,2 +1,2 @@\n keep\n-was\n+<b>"},
    ],
)
def test_an_edit_or_a_patch_is_shown_as_a_diff(gate, signed_in, params):
    page = page_of(gate, signed_in, "edit_file", params)

    assert page.context["case"].arguments[-1].diff[-3:] == [("same", " keep"), ("removed", "-was"), ("added", "+<b>")]
    assert len(page.context["case"].arguments[-1].diff) < 10
    assert "+&lt;b&gt;" in page.text
