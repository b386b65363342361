"""The model that helps built-in extraction."""

from config.settings import environment as env

# The repository on huggingface.co, a folder with a copy of it, or "none".
DAYBOOK_EXTRACTION_ENCODER = env.model(
    "DAYBOOK_EXTRACTION_ENCODER", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
)
