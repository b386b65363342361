"""Django finds the models of this app through these imports."""

import memory.ai.llm.models
import memory.conversations.models
import memory.episodes.models
import memory.identity.models
import memory.index.models
import memory.jobs.models
import memory.memories.models
import memory.notes.models
import memory.suppression.models
import memory.transfer.uploads.models
import memory.transfer.vaults.models
