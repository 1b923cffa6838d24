"""Trying the judges on labelled steps: `holdshort judge test` and `holdshort calibrate`."""
