from memory import subjects


class ContextsConfig(subjects.SubjectsConfig):
    name = "contexts"
