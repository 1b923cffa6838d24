"""Measurements behind docs/accuracy.md. Run each as `python -m benchmarks.NAME CORPUS`."""
