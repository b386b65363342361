from config.settings import environment as env

# Of the file, and of what a zip unpacks to.
DAYBOOK_MAX_IMPORT_BYTES = env.whole("DAYBOOK_MAX_IMPORT_BYTES", 4 * 1024**3, least=1)
# Of one line or one exported conversation, which is read whole. It bounds an import's memory.
DAYBOOK_MAX_IMPORT_RECORD_BYTES = env.whole("DAYBOOK_MAX_IMPORT_RECORD_BYTES", 64 * 1024**2, least=1)
# Real exports shrink 5 to 20 times; zip bombs, about 1,000 times.
DAYBOOK_MAX_ZIP_RATIO = env.whole("DAYBOOK_MAX_ZIP_RATIO", 200, least=1)

FILE_UPLOAD_HANDLERS = ["memory.transfer.uploads.receiving.BoundedUploadHandler"]
