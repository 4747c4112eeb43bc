"""Python's random numbers (the Mersenne Twister) for compiled code, with a state that can be saved.

`words` begins as the state of a newly seeded `random.Random`, and `draws` as 0.
"""

from driftlab._utils.arrays import Ints
from driftlab.jit.decorators import helper

WORDS = 624
_SHIFT = 397


@helper
def below(words: Ints, draws: int, bound: int) -> tuple[int, int]:
    """The new number of draws, and a number below `bound`, as `random.randrange` gives it."""
    unused_bits = 32
    while bound >> (32 - unused_bits):
        unused_bits -= 1
    number = bound
    while number >= bound:
        at, draws = draws % WORDS, draws + 1
        mixed = (words[at] & 0x80000000) | (words[(at + 1) % WORDS] & 0x7FFFFFFF)
        word = words[at] = words[(at + _SHIFT) % WORDS] ^ (mixed >> 1) ^ (0x9908B0DF * (mixed & 1))
        word ^= word >> 11
        word ^= (word << 7) & 0x9D2C5680
        word ^= (word << 15) & 0xEFC60000
        number = (word ^ (word >> 18)) >> unused_bits
    return draws, number
