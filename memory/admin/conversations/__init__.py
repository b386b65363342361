"""The pages for streams, conversations and rounds."""
