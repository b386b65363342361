"""This package handles joining and leaving: invitations, password resets, single sign-on and offboarding."""
