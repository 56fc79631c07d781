"""Tidying the memories of a project, in one run that can be undone."""
