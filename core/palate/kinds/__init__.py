"""The kinds of study: how each is recognised and read, which questions it answers, and what it writes.

A kind is a subclass of `kind.Kind` with a line in `registry.KINDS`. Reading a file must stay quick, so a kind imports
its statistics only inside the methods that need them.
"""
