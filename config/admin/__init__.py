"""The parts of the admin that span the apps: the sidebar and the home page."""
