from memory import subjects


class MemoryConfig(subjects.SubjectsConfig):
    name = "memory"
