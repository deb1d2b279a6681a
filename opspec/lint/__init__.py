"""Finds faults in the pages of a tree, and mends those that can be mended safely."""
