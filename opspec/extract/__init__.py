"""From a document to specs: the structure first, then the rules that its cells and sentences state."""
