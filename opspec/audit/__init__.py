"""Pages against their wrappers and against the calls that the tree makes. Start at `engine.audit_tree`."""
