"""Django finds the models of this app through these imports."""

import reflection.dream.models
import reflection.entities.models
import reflection.lifecycle.models
import reflection.profile.models
import reflection.rules.models
import reflection.signals.models
