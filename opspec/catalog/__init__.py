"""Facts as data: products, dtypes, formats, return codes, promotion and casting."""
