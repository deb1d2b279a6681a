"""From characters to tokens and clauses. Nothing is deleted here."""
