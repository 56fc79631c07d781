from work import work  # noqa: F401
