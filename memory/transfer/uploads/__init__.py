"""An import's row and its file, which the readers of every format share."""
