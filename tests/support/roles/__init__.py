"""Who may use each route, besides admin. A route that is missing here fails the role tests.

Each module has API, of {(method, path as in the OpenAPI document): roles}, and PAGES, of {(method, URL name): roles}.
"""

from importlib import import_module

PEOPLE = {"reviewer", "analyst", "ops"}


def table(name):
    areas = (import_module(f"tests.support.roles.{area}") for area in ("gate", "reviewer", "analyst", "ops", "evals"))
    return {route: roles for area in areas for route, roles in getattr(area, name).items()}
