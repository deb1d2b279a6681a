"""The C++ language: syntax trees compiled to closures, and the values that they compute with."""
