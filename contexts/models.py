"""Django finds the models of this app through these imports."""

import contexts.curation.models
import contexts.evidence.models
import contexts.receipts.models
import contexts.sessions.models
