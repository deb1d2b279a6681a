"""Times every command and the Python API, beside comparable tools. See `python -m checks.benchmark --help`."""
