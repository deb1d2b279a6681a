"""What a page says about an operator, as data: the model and its file form."""
