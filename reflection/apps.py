from memory import subjects


class ReflectionConfig(subjects.SubjectsConfig):
    name = "reflection"
