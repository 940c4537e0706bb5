"""The command line: one module per command, each with ``add_arguments`` and ``run``.

A command imports what it calls inside ``run``, so that ``--help`` and a mistyped name are instant.
"""
