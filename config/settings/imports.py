from config.settings.environment import env

# Of the file, and of what a zip unpacks to.
DAYBOOK_MAX_IMPORT_BYTES = env.int("DAYBOOK_MAX_IMPORT_BYTES", default=4 * 1024**3)
# Of one line or one exported conversation, which is read whole. It bounds an import's memory.
DAYBOOK_MAX_IMPORT_RECORD_BYTES = env.int("DAYBOOK_MAX_IMPORT_RECORD_BYTES", default=64 * 1024**2)
# Real exports shrink 5 to 20 times; zip bombs, about 1,000 times.
DAYBOOK_MAX_ZIP_RATIO = env.int("DAYBOOK_MAX_ZIP_RATIO", default=200)

FILE_UPLOAD_HANDLERS = ["memory.imports.receiving.BoundedUploadHandler"]
