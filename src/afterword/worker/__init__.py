"""The one background process of a home. It makes things fast; nothing needs it to be correct."""
