"""Judging exported spans in shadow. To follow one, read `receiving`, `turns`, `judging` and `matching`."""
