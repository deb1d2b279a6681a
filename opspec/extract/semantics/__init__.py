"""From syntax trees to typed claims, or to the reason why a phrase is not read."""
