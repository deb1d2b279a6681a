"""Reads constraint sentences: a slot lexer, and a small grammar whose nouns are the page's own parameters.

`reader` walks the passages and `sentence` takes a clause apart into conditions and claims. A claim (`claims`) is a
noun phrase (`nouns`) with either a relation among its members (`relations`) or a quality of each (`qualities`).
A phrase counts only if every word of it is consumed; anything else raises `NotRead`.
"""
