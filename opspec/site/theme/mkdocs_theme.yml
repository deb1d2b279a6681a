# The theme has no options. It needs the opspec plugin, which supplies its assets.
