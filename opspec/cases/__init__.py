"""Search for valid calls, and for calls that break one rule."""
