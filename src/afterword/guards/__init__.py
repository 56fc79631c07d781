"""Guards: rules that the user has made binding. `session.guards` applies them at a hook."""
