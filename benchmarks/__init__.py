"""Measurements behind docs/accuracy.md and docs/performance.md. Run each as `python -m benchmarks.NAME`."""
