"""Removing text for good. One road serves erasing, redacting and erasures that sync brings.

`selection` finds what was asked for, `reach` adds what belongs to it, and `copies` its quotes. Together they fill a `Plan`,
which is what a preview shows and all that `erasure` carries out.
"""
