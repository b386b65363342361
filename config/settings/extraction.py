"""The model that helps built-in extraction."""

from config.settings.environment import env

# The repository on huggingface.co, a folder with a copy of it, or "none".
_encoder = (
    env.str("DAYBOOK_EXTRACTION_ENCODER", default="") or "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
)
DAYBOOK_EXTRACTION_ENCODER = "" if _encoder.lower() == "none" else _encoder
