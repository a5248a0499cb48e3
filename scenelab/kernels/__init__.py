"""The inner loops, compiled by Numba. They check neither their arguments nor any bounds.

Numba takes a second to start, so each is imported by the function that calls it.
"""
