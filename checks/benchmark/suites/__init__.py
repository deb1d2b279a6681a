"""One module for each area, each with a `run(bench)`."""
