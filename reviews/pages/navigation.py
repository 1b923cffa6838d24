"""The console's pages, as the sidebar lists them."""

from dataclasses import dataclass

from django.urls import reverse

from judge.gateway.access.roles import MAY_CONFIGURE, MAY_LABEL, PEOPLE, Role

# Each page's URL name, which also names its icon, then its title and who may open it.
PAGES: dict[str, list[tuple[str, str, frozenset[Role]]]] = {
    "": [
        ("inbox", "Inbox", PEOPLE),
        ("dashboard", "Dashboard", PEOPLE),
        ("cases", "Cases", PEOPLE),
        ("runs", "Runs", PEOPLE),
    ],
    "Improve": [
        ("label-queue", "Labelling", MAY_LABEL),
        ("misfires", "Misfires", PEOPLE),
        ("tools", "Tools", PEOPLE),
        ("tuning", "Tuning", PEOPLE),
    ],
    "Release": [("evals", "Evals", PEOPLE), ("releases", "Releases", PEOPLE)],
    "Manage": [
        ("modes", "Modes", PEOPLE),
        ("policy", "Policy", PEOPLE),
        ("keys", "Keys", MAY_CONFIGURE),
        ("users", "Users", MAY_CONFIGURE),
        ("audit", "Audit log", MAY_CONFIGURE),
    ],
}


@dataclass
class Item:
    name: str
    title: str
    url: str
    current: bool = False


def navigation(role: str, path: str) -> list[tuple[str, list[Item]]]:
    """The groups of pages that the role may open. The current one is that with the longest address above `path`."""
    groups = [
        (group, [Item(name, title, reverse(name)) for name, title, roles in pages if role in roles])
        for group, pages in PAGES.items()
    ]
    above = [item for _, items in groups for item in items if path == item.url or path.startswith(f"{item.url}/")]
    if above:
        max(above, key=lambda item: len(item.url)).current = True
    return [(group, items) for group, items in groups if items]
