from reflection.extraction.lexicon import says


def severity_of(lesson: str) -> str:
    """A lesson is of high severity when it speaks of an outage, a loss or a breach."""
    return "high" if says("grave", lesson) else "normal"
