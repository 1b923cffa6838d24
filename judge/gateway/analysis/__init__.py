"""Counting what the gate has done: rollups with a live tail, random samples, and the figures made from them."""
