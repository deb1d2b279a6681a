"""Located facts from an operator's C++ and configuration: definition, IR prototype, kernel binaries, aclnn header."""
