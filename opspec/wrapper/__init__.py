"""An aclnn API's own C++ as a judge of calls. docs/interpreter.md shows how to ask it."""
