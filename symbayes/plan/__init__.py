"""How an answer was found, as a tree of rules that hold mathematics and no words.

The engine returns plans, and `narration` tells them. The rules in `plan/NAME.py` are told by
`narration/NAME.py`. To add one, subclass `Rule` here and register one function there.
"""
