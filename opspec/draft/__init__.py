"""First drafts of operator pages, from definitions and aclnn headers."""
