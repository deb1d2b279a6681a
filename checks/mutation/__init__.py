"""Seed faults into the checks of real specs, and count how many the generated suites catch."""
