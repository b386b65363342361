"""An episode tells one sitting of a conversation in a few lines, and outlives its rounds."""
