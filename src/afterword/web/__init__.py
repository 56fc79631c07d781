"""The web page: a local server over the public library, and the files that it serves."""
