"""What docs/development.md calls public keeps working, and the layout keeps its shape."""

import subprocess
from collections import Counter
from pathlib import Path

import holdshort_client
from judge import plugins
from judge.core.cascade.registry import evaluators
from judge.core.light import shipped_scorer
from judge.core.light.features import FEATURES
from judge.site.celery import app
from tests.support.checkout import ROOT, blocks

RELEASED_CHECKS = """parse schema unknown_tool budget erased shell sql deleted secrets personal_data repeat cycle result
    figures claims format"""
RELEASED_TASKS = """train pulse sweep judge notify.sweep notify.deliver batch.roll_up batch.sweep_evals batch.sweep_ops
    batch.replay batch.keep_house batch.grade_eval batch.retrain"""


def test_every_public_name_imports_and_every_export_is_listed():
    (listed,), names = blocks("docs/development.md", "py"), {}

    exec(listed, names)

    assert {*holdshort_client.__all__, *plugins.__all__} <= names.keys()


def test_released_checks_tasks_and_features_keep_their_names():
    app.loader.import_default_modules()

    assert set(RELEASED_CHECKS.split()) <= {evaluator.name for evaluator in evaluators()}
    assert {f"holdshort.{name}" for name in RELEASED_TASKS.split()} <= app.tasks.keys()
    assert shipped_scorer().weights.keys() <= FEATURES.keys()


def test_no_folder_holds_more_than_twenty_files():
    tracked = subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).splitlines()

    crowded = {folder for folder, count in Counter(Path(path).parent for path in tracked).items() if count > 20}

    assert crowded == set()
