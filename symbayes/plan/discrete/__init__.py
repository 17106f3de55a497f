"""The rules for questions in which every unknown is discrete.

Whatever in them changes with a version's numbers is a `Term`, so that `engine.discrete.general` can make
the same plan for other numbers.
"""
