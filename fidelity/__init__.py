"""Fit seeded random tables with `trees` and with the real programs, and account for every difference.

Run it as `python -m fidelity`; docs/fidelity.md says what it needs and what it found.
"""
