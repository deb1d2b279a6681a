"""Programs that measure opspec on whole trees: speed, accuracy and mutation. Run them as `python -m checks.NAME`."""
