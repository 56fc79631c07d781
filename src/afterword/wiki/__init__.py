"""A project's wiki: Markdown pages compiled from its memories and conversations, which the user may edit."""
