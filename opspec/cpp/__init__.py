"""C++ argument checks from specs: the emitter, the headers that its output needs, and replay through a compiler."""
