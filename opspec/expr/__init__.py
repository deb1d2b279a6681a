"""The rule language: nodes, parser, types, built-ins, lowering to Python, and wording."""
