"""Writes seeded programs that each send one group of keys.

`keys` makes up the keys, `text` spells one in source code, and `case` sends them. The language
modules supply syntax only. Nothing here predicts a verdict: running the program is the judge.
"""
