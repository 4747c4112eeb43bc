"""The normal distribution's CDF for compiled code.

MOA uses the Cephes approximation, which SciPy has too. The C library's erfc differs from it in
the last bit for four arguments in ten, and on a long stream that is enough to move a split.
"""

import re

from llvmlite import binding
from numba import types
from numba.extending import get_cython_function_address
from scipy.special import cython_special

from driftlab._utils.errors import UserError
from driftlab.jit.decorators import inlined

# Called by name, because code that holds an address cannot be cached.
_SYMBOL = "driftlab_ndtr"
_exports = [
    name
    for name, capsule in cython_special.__pyx_capi__.items()
    if re.fullmatch(r"(__pyx_fuse_\d+)?ndtr", name) and '"double (double' in repr(capsule)
]
if not _exports:
    raise UserError("this SciPy does not export ndtr; install the SciPy that driftlab pins")
binding.add_symbol(_SYMBOL, get_cython_function_address(cython_special.__name__, _exports[0]))
_ndtr = types.ExternalFunction(_SYMBOL, types.float64(types.float64, types.intc))


@inlined
def normal_cdf(z: float) -> float:
    return _ndtr(z, 0)  # the second argument is Cython's own, and unused
