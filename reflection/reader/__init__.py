"""The reader is the learned model that finds statements in a sentence, and judges later words against earlier ones."""
